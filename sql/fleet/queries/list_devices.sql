-- $1 selector, as in a job
SELECT d.uuid AS device, d.host, d.kind, d.model, d.arch, d.driver, farm.device_state(d) AS state,
       d.reason, d.online, d.greeted_at AS connected, d.labels, d.properties, d.gpufarm_version,
       d.notes, d.gpu_index AS index, d.serial, d.underlying_state, d.drained_alone
FROM farm.fleet_devices d
WHERE farm.selects($1, d)
ORDER BY d.host, d.kind, d.gpu_index, d.properties ->> 'pci', d.uuid;
