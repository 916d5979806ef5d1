-- $1 selector, as in a job
SELECT d.uuid AS device, d.host, d.kind, d.model, d.arch, d.driver,
       CASE WHEN d.online_until <= now() THEN 'offline'
            WHEN NOT d.present THEN 'missing'
            WHEN EXISTS (SELECT FROM farm.attempts a
                         WHERE a.agent_id = d.agent_id AND a.device_id = d.id AND a.ended_at IS NULL)
                THEN 'busy'
            ELSE 'idle' END AS state,
       d.labels, d.properties, d.gpufarm_version, d.notes
FROM farm.fleet_devices d
WHERE farm.selects($1, d)
ORDER BY d.host, d.kind, d.properties ->> 'pci', d.uuid;
