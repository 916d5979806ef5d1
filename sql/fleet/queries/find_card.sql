-- $1 a device's UUID
SELECT c.uuid AS device, c.host, c.index, c.pci, c.serial, c.model, newest.part_number,
       coalesce(f.properties ->> 'vbios', newest.vbios) AS vbios, coalesce(f.driver, newest.driver) AS driver,
       CASE WHEN f.id IS NOT NULL THEN farm.device_state(f) END AS state, f.underlying_state, f.reason,
       farm.successor_of(c) AS replaced_by, c.measured_at AS last_run
FROM farm.card_places c
LEFT JOIN farm.fleet_devices f USING (id)
LEFT JOIN LATERAL (
    SELECT readings #>> '{start,part_number}' AS part_number, properties ->> 'vbios' AS vbios, driver
    FROM farm.runs WHERE device_id = c.id ORDER BY time DESC LIMIT 1) newest ON true
WHERE c.uuid = $1;
