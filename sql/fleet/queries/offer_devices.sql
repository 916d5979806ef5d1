-- Records the devices that an agent offers. A device stays with another agent while that one is
-- online and still finds it. One that is new to the host leaves its former host's drain behind, and
-- comes under this one's, unless it has a narrower one. $1 agent id, $2 Hello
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
), hello AS (
    SELECT $2::jsonb ->> 'host' AS host, ARRAY(SELECT uuid FROM offered) AS uuids
), drains AS (
    SELECT offered.uuid, drain.*
    FROM hello, offered
    LEFT JOIN farm.devices d USING (uuid)
    LEFT JOIN farm.agents former ON former.id = d.agent_id,
    LATERAL (
        SELECT d.drained_since AS since, d.drain_reason AS reason, d.drain_scope AS scope
        WHERE d.drain_scope = 'device' OR former.host = hello.host
           OR former.id IS NOT NULL AND NOT EXISTS (SELECT FROM farm.host_drain(former.host, d.kind, hello.uuids))
        UNION ALL
        SELECT * FROM farm.host_drain(hello.host, offered.kind, hello.uuids)
        WHERE former.host IS DISTINCT FROM hello.host
        ORDER BY scope LIMIT 1) drain
)
INSERT INTO farm.devices AS known (uuid, kind, model, arch, driver, properties, agent_id, gpu_index, serial,
                                   drained_since, drain_reason, drain_scope)
SELECT uuid, kind, model, arch, driver, coalesce(properties, '{}'), $1, index, serial, since, reason, scope
FROM offered LEFT JOIN drains USING (uuid)
ON CONFLICT (uuid) DO UPDATE
SET (kind, model, arch, driver, properties, agent_id, gpu_index, serial, missing_since, successor_id) =
    (excluded.kind, excluded.model, excluded.arch, excluded.driver, excluded.properties, $1,
     excluded.gpu_index, excluded.serial, NULL, NULL),
    (drained_since, drain_reason, drain_scope) = (excluded.drained_since, excluded.drain_reason, excluded.drain_scope)
WHERE known.agent_id = $1
   OR NOT EXISTS (SELECT FROM farm.fleet_devices held WHERE held.id = known.id AND held.online);
