-- For each subject and series, the median of its devices' latest figures. The shipped examples are
-- subjects of their own, so that no curve is part one card's and part another's.
-- $1 filter, $2 'model' or 'device'
WITH latest AS (
    SELECT DISTINCT ON (f.series_id, f.device_id, r.model, r.recorded)
           f.series_id, f.run_id, f.time, f.value, f.flags,
           r.model || CASE WHEN $2 = 'device' THEN ' ' || d.uuid ELSE '' END
                   || CASE WHEN r.recorded THEN ' (recorded)' ELSE '' END AS subject
    FROM farm.filtered_figures($1) f
    JOIN farm.runs r ON r.id = f.run_id
    JOIN farm.devices d ON d.id = f.device_id
    WHERE farm.left_out_as(f.flags, r.excluded) IS NULL
    ORDER BY f.series_id, f.device_id, r.model, r.recorded, f.time DESC
), pooled AS (
    SELECT subject, series_id, percentile_cont(0.5) WITHIN GROUP (ORDER BY value) AS value,
           jsonb_path_query_array(jsonb_agg(flags), '$[*][*]') AS flags,
           (array_agg(run_id ORDER BY time DESC))[1] AS run_id, max(time) AS time
    FROM latest
    GROUP BY subject, series_id
)
SELECT pooled.subject, d.kind, r.arch, r.properties, p.benchmark, p.version, p.params, s.metric,
       pooled.value, x.facts, pooled.flags
FROM pooled
JOIN farm.series s ON s.id = pooled.series_id
JOIN farm.points p ON p.id = s.point_id
JOIN farm.runs r ON r.id = pooled.run_id
JOIN farm.devices d ON d.id = r.device_id
JOIN farm.results x ON (x.run_id, x.time, x.point_id) = (r.id, pooled.time, p.id)
ORDER BY d.kind, pooled.subject COLLATE "C", p.id;
