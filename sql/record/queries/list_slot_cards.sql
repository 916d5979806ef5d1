-- The other cards that have had a run in a slot. $1 the slot, $2 the UUID of the card to leave out
SELECT d.uuid AS device
FROM (SELECT id FROM farm.devices WHERE uuid = $2) own,
LATERAL (SELECT DISTINCT device_id FROM farm.runs
         WHERE hashtext(host || ':' || (properties ->> 'pci')) = hashtext($1::text)
           AND (device_id < own.id OR device_id > own.id)) other
JOIN farm.devices d ON d.id = other.device_id;
