-- The cards that have had runs in the slot where a card is, or was last. $1 its UUID
SELECT d.uuid AS device, max(r.readings #>> '{start,serial}') AS serial, min(r.time) AS first_run,
       max(r.time) AS last_run
FROM (SELECT slot FROM farm.card_places WHERE uuid = $1) own
JOIN farm.runs r ON hashtext(r.host || ':' || (r.properties ->> 'pci')) = hashtext(own.slot)
                AND r.host || ':' || (r.properties ->> 'pci') = own.slot
JOIN farm.devices d ON d.id = r.device_id
GROUP BY d.uuid ORDER BY first_run;
