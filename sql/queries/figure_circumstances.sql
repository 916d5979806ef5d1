-- $1 JSON array of figures' ids
SELECT f.id, f.time, to_jsonb(f.flags) AS flags, farm.circumstances(r, x, f.flags) AS circumstances
FROM farm.figures f
JOIN farm.series s ON s.id = f.series_id
JOIN farm.runs r ON r.id = f.run_id
LEFT JOIN farm.results x ON (x.run_id, x.time, x.point_id) = (f.run_id, f.time, s.point_id)
WHERE f.id = ANY (ARRAY(SELECT jsonb_array_elements_text($1)::bigint));
