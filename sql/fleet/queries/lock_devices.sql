-- Those that an agent or its host had, and those that it offers now. $1 agent id, $2 Hello
WITH locked AS MATERIALIZED (
    SELECT FROM farm.devices
    WHERE id = ANY (ARRAY(
        SELECT id FROM farm.devices WHERE agent_id = $1
        UNION
        SELECT d.id FROM farm.agents a JOIN farm.devices d ON d.agent_id = a.id WHERE a.host = $2::jsonb ->> 'host'
        UNION
        SELECT id FROM jsonb_to_recordset($2::jsonb -> 'inventory' -> 'devices') AS offered(uuid text)
        JOIN farm.devices USING (uuid)))
    ORDER BY id FOR NO KEY UPDATE
)
SELECT count(*) FROM locked;
