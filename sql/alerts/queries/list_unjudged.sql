-- The devices that have waited longest for a verdict. One that is at work waits for the rest of its runs,
-- for a minute at most. $1 how many, $2 whether also while results are coming in
WITH quiet AS (
    -- Under load, storing one batch of results takes seconds, which must not pass for a lull.
    SELECT CASE WHEN EXISTS (SELECT FROM farm.attempts WHERE ended_at IS NULL) THEN interval '10 s'
                ELSE interval '0.3 s' END AS lull
)
SELECT d.id, d.uuid AS device, u.ids::text AS unjudged,
       (SELECT max(results) FROM farm.faults WHERE device_id = d.id) AS results
FROM (SELECT device_id, min(id) AS first_id, array_agg(id) AS ids
      FROM farm.unjudged
      WHERE $2::boolean OR (SELECT at FROM farm.unjudged ORDER BY id DESC LIMIT 1) < now() - (SELECT lull FROM quiet)
      GROUP BY device_id
      HAVING min(at) < now() - interval '1 minute'
          OR (max(at) < now() - interval '0.3 s'
              AND device_id NOT IN (SELECT device_id FROM farm.attempts WHERE ended_at IS NULL))
      ORDER BY first_id LIMIT $1) u
JOIN farm.devices d ON d.id = u.device_id
ORDER BY u.first_id;
