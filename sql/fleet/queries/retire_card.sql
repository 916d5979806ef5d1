-- Takes a card out of the fleet. A task that waits for it goes to its successor, if the job would have
-- chosen that and the task has not begun; any other fails. $1 its id, $2 the successor's UUID
WITH retired AS (
    UPDATE farm.devices SET agent_id = NULL, successor_id = (SELECT id FROM farm.devices WHERE uuid = $2)
    WHERE id = $1
    RETURNING uuid
), waiting AS MATERIALIZED (
    SELECT t.id, t.device_id IS NULL
           AND EXISTS (SELECT FROM farm.fleet_devices d WHERE d.uuid = $2 AND farm.job_selects(j.selector, d))
           AND NOT EXISTS (SELECT FROM farm.tasks WHERE experiment_id = e.id AND queue = 'device ' || $2)
           AS moves
    FROM farm.tasks t
    JOIN farm.experiments e ON e.id = t.experiment_id
    JOIN farm.jobs j ON j.id = e.job_id
    WHERE t.queue = 'device ' || (SELECT uuid FROM retired) AND t.state = 'queued'
    FOR NO KEY UPDATE OF t SKIP LOCKED
), moved AS (
    UPDATE farm.tasks SET queue = 'device ' || $2 WHERE id IN (SELECT id FROM waiting WHERE moves)
)
UPDATE farm.tasks SET state = 'failed', ended_at = now(), error = 'the card was replaced by ' || $2
WHERE id IN (SELECT id FROM waiting WHERE NOT moves);
