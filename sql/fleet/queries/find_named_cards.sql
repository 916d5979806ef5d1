-- At least the devices that a name may mean; record/card_names.c decides. $1 the name
WITH exact AS MATERIALIZED (SELECT id FROM farm.devices WHERE uuid = $1)
SELECT uuid AS device, host, pci, serial, coalesce(index, -1) AS index,
       CASE WHEN NOT in_fleet THEN coalesce(farm.time_to_us(measured_at), 0) END AS seen_us
FROM farm.card_places
WHERE id = ANY (ARRAY(TABLE exact UNION ALL SELECT id FROM farm.devices WHERE NOT EXISTS (TABLE exact)))
  AND (strpos(lower(uuid), lower(rtrim($1, '.…'))) > 0 OR lower(serial) = lower($1)
       OR starts_with(lower($1), lower(host)));
