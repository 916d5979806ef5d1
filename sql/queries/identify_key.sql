-- One row, whose ids are both NULL for a stranger. $1 public key
SELECT (SELECT id FROM farm.agents WHERE public_key = $1 AND revoked_at IS NULL) AS agent,
       (SELECT id FROM farm.join_tokens WHERE public_key = $1 AND revoked_at IS NULL) AS join_token;
