-- Adds to what runs are known to hold, and has their devices judged. $1 array of objects, one for each run
WITH stored AS (
    INSERT INTO farm.contents AS old (run_id, setup, shape, first_time, last_time, device_id, has_tenant, benchmarks)
    SELECT run_id, r.setup, shape, farm.time_from_us(first_us), farm.time_from_us(last_us), r.device_id,
           has_tenant, benchmarks
    FROM jsonb_to_recordset($1) AS given(run_id bigint, shape bigint, first_us bigint, last_us bigint,
                                         has_tenant boolean, benchmarks text[]),
    LATERAL (SELECT device_id, farm.setup_of(runs) AS setup FROM farm.runs WHERE id = run_id OFFSET 0) r
    ON CONFLICT (run_id) DO UPDATE
    SET shape = (old.shape + excluded.shape) % (1::bigint << 62),
        first_time = least(old.first_time, excluded.first_time),
        last_time = greatest(old.last_time, excluded.last_time),
        has_tenant = old.has_tenant OR excluded.has_tenant,
        benchmarks = CASE WHEN old.benchmarks @> excluded.benchmarks THEN old.benchmarks
                          ELSE ARRAY(SELECT DISTINCT unnest(old.benchmarks || excluded.benchmarks)) END
    RETURNING device_id
)
INSERT INTO farm.unjudged (device_id) SELECT DISTINCT device_id FROM stored;
