-- For each series and device, the values of the latest runs, or of all runs in a given period. The
-- shipped examples give way to a farm's own figures for the same series and model.
-- $1 filter, $2 how many runs count as the latest
WITH ranked AS (
    SELECT f.series_id, f.device_id, f.value, f.flags, r.model, r.recorded,
           row_number() OVER (PARTITION BY f.series_id, f.device_id ORDER BY f.time DESC) AS age,
           bool_and(r.recorded) OVER (PARTITION BY f.series_id, r.model) AS only_recorded
    FROM farm.filtered_figures($1) f
    JOIN farm.runs r ON r.id = f.run_id
), latest AS (
    SELECT series_id, device_id, model, jsonb_agg(value) AS "values",
           jsonb_path_query_array(
               jsonb_agg(CASE WHEN recorded THEN flags || 'recorded'::text ELSE flags END),
               '$[*][*]') AS flags
    FROM ranked
    WHERE (age <= $2 OR $1 ?| ARRAY['since', 'until']) AND (only_recorded OR NOT recorded)
    GROUP BY series_id, device_id, model
)
SELECT p.benchmark, p.version, p.params, s.metric, s.unit, s.better, latest.model AS "group",
       latest."values", latest.flags
FROM latest
JOIN farm.series s ON s.id = latest.series_id
JOIN farm.points p ON p.id = s.point_id
ORDER BY p.benchmark, p.version, s.metric, p.params, latest.model;
