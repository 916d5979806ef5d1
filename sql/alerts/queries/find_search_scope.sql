-- What a search for losses needs to know. $1 filter, as for farm.filtered_runs()
SELECT ARRAY(SELECT DISTINCT unnest(benchmarks) FROM farm.tracks($1) JOIN farm.contents USING (run_id)) AS benchmarks,
       (SELECT stored_at FROM farm.baselines WHERE in_use) AS baseline_time;
