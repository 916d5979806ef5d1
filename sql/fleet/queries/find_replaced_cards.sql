-- Each card that is gone from a slot in which an agent now offers another. A lost card may shift the
-- addresses of the rest, so there is none while a card of the host has left its own slot empty.
-- It runs before offer_devices.sql. $1 agent id, $2 Hello
WITH offered AS (
    SELECT uuid, properties ->> 'pci' AS pci
    FROM jsonb_to_recordset($2::jsonb -> 'inventory' -> 'devices') AS device(uuid text, properties jsonb)
    WHERE properties ? 'pci'
), known AS (
    SELECT id, uuid, properties ->> 'pci' AS pci, online AND agent_id <> $1 AS is_held
    FROM farm.fleet_devices WHERE host = $2::jsonb ->> 'host' AND kind = 'gpu'
)
SELECT DISTINCT ON (gone.id) gone.id, gone.uuid AS device, newcomer.uuid AS successor
FROM known gone JOIN offered newcomer USING (pci)
WHERE gone.uuid NOT IN (SELECT uuid FROM offered) AND NOT gone.is_held
  AND NOT EXISTS (SELECT FROM known WHERE (uuid, pci) = (newcomer.uuid, newcomer.pci))
  AND NOT EXISTS (SELECT FROM known moved JOIN offered USING (uuid)
                  WHERE moved.pci NOT IN (SELECT pci FROM offered))
ORDER BY gone.id, newcomer.uuid;
