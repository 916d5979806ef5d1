SELECT id, name, kind, origin,
       CASE WHEN ready_at = 'infinity' THEN 'stopped' WHEN failures > 0 THEN 'failing' ELSE 'ok' END AS state,
       (SELECT count(*) FROM farm.notifications WHERE receiver_id = r.id) AS waiting,
       delivered_at AS last_delivered, error
FROM farm.receivers r ORDER BY name;
