-- An agent's own attempt, open or not. The locks keep `late` true to the end of the report, and make
-- a copy that was sent again, by way of another coordinator, wait and then see the first.
-- $1 agent id, $2 attempt id
SELECT d.uuid AS device, t.state IN ('queued', 'failed') AS late
FROM farm.attempts a
JOIN farm.tasks t ON t.id = a.task_id
JOIN farm.devices d ON d.id = a.device_id
WHERE a.agent_id = $1 AND a.id = $2
FOR NO KEY UPDATE OF a, t;
