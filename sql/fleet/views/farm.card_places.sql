-- Where each device is: as its agent tells, or else as its newest run did.
CREATE OR REPLACE VIEW farm.card_places AS
SELECT d.id, d.uuid, d.kind, d.model, place.*, place.host || ':' || place.pci AS slot,
       coalesce(d.gpu_index, CASE WHEN newest.index ~ '^\d{1,9}$' THEN newest.index::bigint END) AS index,
       coalesce(d.serial, newest.serial) AS serial, a.id IS NOT NULL AS in_fleet, d.successor_id,
       newest.time AS measured_at
FROM farm.devices d
LEFT JOIN farm.agents a ON a.id = d.agent_id AND farm.key_standing(a.revoked_at) <> 'revoked'
LEFT JOIN LATERAL (
    SELECT time, host, properties ->> 'pci' AS pci, readings #>> '{start,index}' AS index,
           readings #>> '{start,serial}' AS serial
    FROM farm.runs WHERE device_id = d.id ORDER BY time DESC LIMIT 1) newest ON true,
LATERAL (SELECT coalesce(a.host, newest.host) AS host,
                coalesce(CASE WHEN a.id IS NULL THEN newest.pci END, d.properties ->> 'pci') AS pci) place;
