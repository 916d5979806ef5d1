-- $1 filter, as for farm.filtered_runs(), $2 whether those that are resolved too, $3 the id to be below, $4 most rows
SELECT v.* FROM public.alerts v JOIN farm.alerts a USING (id)
WHERE ($2::boolean OR a.resolved_at IS NULL) AND ($3::bigint IS NULL OR id < $3)
  AND ($1::jsonb -> 'device' IS NULL
       OR a.device_ids && ARRAY(SELECT id FROM farm.devices WHERE farm.matches(uuid, $1 -> 'device')))
  AND (farm.matches(a.host, $1 -> 'host')
       OR (a.host IS NULL
           AND a.device_ids && ARRAY(SELECT id FROM farm.card_places WHERE farm.matches(host, $1 -> 'host'))))
ORDER BY id DESC LIMIT $4;
