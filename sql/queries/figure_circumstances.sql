-- OFFSET 0 keeps each part a look-up by key. $1 JSON array of figures' ids
SELECT f.id, f.time, to_jsonb(f.flags) AS flags, farm.circumstances(r, x, f.flags) AS circumstances
FROM farm.figures f
CROSS JOIN LATERAL (SELECT point_id FROM farm.series WHERE id = f.series_id OFFSET 0) s
CROSS JOIN LATERAL (SELECT runs FROM farm.runs WHERE id = f.run_id OFFSET 0) run(r)
LEFT JOIN LATERAL (SELECT results FROM farm.results
                   WHERE (run_id, time, point_id) = (f.run_id, f.time, s.point_id)
                   OFFSET 0) result(x) ON true
WHERE f.id = ANY (ARRAY(SELECT jsonb_array_elements_text($1)::bigint));
