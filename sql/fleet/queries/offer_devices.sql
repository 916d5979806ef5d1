-- Records the devices that an agent offers. A device stays with another agent while that one is
-- online and still finds it. $1 agent id, $2 Hello
WITH offered AS (
    SELECT DISTINCT ON (uuid) *
    FROM jsonb_to_recordset($2::jsonb -> 'inventory' -> 'devices')
        AS device(uuid text, kind text, model text, arch text, driver text, properties jsonb)
    LEFT JOIN jsonb_to_recordset($2::jsonb -> 'inventory' -> 'nameplates')
        AS nameplate(uuid text, index bigint, serial text) USING (uuid)
    ORDER BY uuid
), vanished AS (
    UPDATE farm.devices SET missing_since = coalesce(missing_since, now())
    WHERE agent_id = $1 AND uuid NOT IN (SELECT uuid FROM offered)
)
INSERT INTO farm.devices AS known (uuid, kind, model, arch, driver, properties, agent_id, gpu_index, serial)
SELECT uuid, kind, model, arch, driver, coalesce(properties, '{}'), $1, index, serial FROM offered
ON CONFLICT (uuid) DO UPDATE
SET (kind, model, arch, driver, properties, agent_id, gpu_index, serial, missing_since, successor_id) =
    (excluded.kind, excluded.model, excluded.arch, excluded.driver, excluded.properties, $1,
     excluded.gpu_index, excluded.serial, NULL, NULL)
WHERE known.agent_id = $1
   OR NOT EXISTS (SELECT FROM farm.fleet_devices held WHERE held.id = known.id AND held.online);
