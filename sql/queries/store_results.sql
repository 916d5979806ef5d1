-- Stores the results that are new, with their figures. An attempt can store only its task's points.
-- $1 run id, $2 attempt id or NULL, $3 array of Results
WITH task AS (
    SELECT t.id, e.point_ids
    FROM farm.attempts a
    JOIN farm.tasks t ON t.id = a.task_id
    JOIN farm.experiments e ON e.id = t.experiment_id
    WHERE a.id = $2::bigint
), given AS (
    SELECT result.*, p.id AS point_id,
           CASE WHEN $2 IS NULL THEN farm.unrounded_time(time_us, r.id, r.device_id, p.id)
                ELSE farm.time_from_us(time_us) END AS time
    FROM farm.runs r, jsonb_to_recordset($3) AS result(benchmark text, version text, params jsonb,
        time_us bigint, status text, reason text, telemetry jsonb, facts jsonb, figures jsonb)
    JOIN farm.points p ON (p.benchmark, p.version, p.params) =
                          (result.benchmark, result.version, coalesce(result.params, '{}'))
    WHERE r.id = $1 AND ($2 IS NULL OR p.id IN (SELECT unnest(point_ids) FROM task))
), added AS (
    INSERT INTO farm.results (run_id, time, task_id, point_id, device_id, sm_clock_mhz,
        memory_clock_mhz, temperature_c, power_w, throttle_reasons, status, reason, facts)
    SELECT r.id, given.time, (SELECT id FROM task), point_id, r.device_id, sensed.*, status, reason,
           facts
    FROM farm.runs r, given, jsonb_to_record(coalesce(telemetry, '{}')) AS sensed(sm_clock_mhz real,
        memory_clock_mhz real, temperature_c real, power_w real, throttle_reasons text)
    WHERE r.id = $1
      -- An import may bring figures that are all known, under another run.
      AND ($2 IS NOT NULL OR status <> 'measured' OR EXISTS (
              SELECT FROM jsonb_to_recordset(given.figures) AS figure(metric text)
              WHERE NOT farm.has_figure(given.point_id, figure.metric, r.device_id, given.time)))
    ON CONFLICT DO NOTHING
    RETURNING run_id, time, point_id, device_id
), figures AS (
    -- An import may add figures to a result that came without them, from a filtered export.
    INSERT INTO farm.figures (run_id, time, series_id, device_id, value, low, high, flags, samples)
    SELECT r.id, given.time, s.id, r.device_id, value, low, high, coalesce(flags, '{}'), samples
    FROM farm.runs r, given
    CROSS JOIN jsonb_to_recordset(given.figures) AS figure(metric text, value double precision,
        low double precision, high double precision, flags text[], samples real[])
    JOIN farm.series s ON s.point_id = given.point_id AND s.metric = figure.metric
    WHERE r.id = $1
      AND ($2 IS NULL OR (given.time, given.point_id) IN (SELECT time, point_id FROM added))
    ORDER BY given.time, s.id
    ON CONFLICT DO NOTHING
    RETURNING id
)
SELECT (SELECT count(*) FROM given) AS accepted, (SELECT count(*) FROM figures) AS new_figures;
