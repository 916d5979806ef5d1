-- The latest to arrive first. $1 filter, $2 whether only excluded runs, $3 the last id of
-- the page before, or NULL, $4 page size
WITH page AS MATERIALIZED (
    SELECT * FROM farm.filtered_runs($1)
    WHERE ($3::bigint IS NULL OR id < $3) AND farm.in_period(time, $1)
      AND (NOT $2::boolean OR excluded IS NOT NULL)
      AND (NOT $1 ?| '{benchmark, version, param, metric}' OR id IN (SELECT * FROM farm.runs_with_series($1)))
    ORDER BY id DESC LIMIT $4
)
SELECT r.id, r.uuid AS run, r.time, r.job_id AS job, r.host, d.uuid AS device, r.model, r.arch,
       r.driver, r.toolkit,
       coalesce((SELECT jsonb_agg(DISTINCT name) FROM farm.contents, unnest(benchmarks) AS name
                 WHERE run_id = r.id), '[]') AS benchmarks,
       coalesce(held.results, 0) AS results, r.recorded, r.excluded,
       coalesce(r.tags, '{}') AS tags, coalesce(r.labels, '{}') AS labels,
       coalesce(r.readings, '{}') AS readings
FROM page r
JOIN farm.devices d ON d.id = r.device_id
LEFT JOIN farm.count_results(ARRAY(SELECT id FROM page)) held ON held.id = r.id
ORDER BY r.id DESC;
