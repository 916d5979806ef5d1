-- $1 job id
SELECT t.id, t.benchmark, t.state, t.queue AS target, a.host, d.uuid AS device, d.model, t.points,
       t.measured, t.unsupported, t.failed, t.failures, t.error
FROM farm.task_progress t
LEFT JOIN farm.devices d ON d.id = t.device_id
LEFT JOIN farm.agents a ON a.id = d.agent_id
WHERE t.job_id = $1
ORDER BY t.id;
