-- In order or, if there are too many, those that someone may have to look into first.
-- $1 job id, $2 the most
WITH waits AS MATERIALIZED (SELECT * FROM farm.waits($1))
SELECT t.id, t.benchmark, t.state, t.queue AS target, a.host, d.gpu_index AS index,
       d.uuid AS device, d.model, t.points,
       t.measured, t.unsupported, t.failed, t.failures, t.interruptions, t.error, w.reason AS waiting
FROM farm.task_progress t
LEFT JOIN waits w ON (w.experiment_id, w.queue) = (t.experiment_id, t.queue) AND t.state = 'queued'
LEFT JOIN farm.devices d ON d.id = coalesce(t.device_id, (
    SELECT id FROM farm.devices WHERE starts_with(t.queue, 'device ')
                                  AND uuid = substr(t.queue, length('device ') + 1)))
LEFT JOIN farm.agents a ON a.id = d.agent_id
WHERE t.job_id = $1
ORDER BY CASE WHEN count(*) OVER () > $2::bigint
              THEN array_position('{failed,cancelled,running,queued,done}', t.state::text) END, t.id
LIMIT $2;
