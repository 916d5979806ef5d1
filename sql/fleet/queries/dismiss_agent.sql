-- $1 agent id
UPDATE farm.agents SET online_until = now(), left_at = now() WHERE id = $1;
