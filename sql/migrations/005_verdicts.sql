-- What compare, outliers and changes read.

CREATE INDEX unmeasured_results ON farm.results (point_id) WHERE status <> 'measured';

-- Why a figure stays out of verdicts, or NULL.
CREATE FUNCTION farm.left_out_as(flags text[], excluded text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN excluded IS NOT NULL THEN 'excluded' WHEN 'tenant' = ANY (flags) THEN 'tenant' END;

-- A comparison over time has two more periods in its filter, under `baseline` and `current`. This
-- gives the one that a moment is in, or NULL; and '' for a filter that has none.
CREATE FUNCTION farm.period_of(moment timestamptz, filter jsonb) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN filter -> 'baseline' IS NULL THEN ''
            WHEN farm.in_period(moment, filter -> 'baseline') THEN 'baseline'
            WHEN farm.in_period(moment, filter -> 'current') THEN 'current' END;

-- What might explain a figure. analysis/verdict/circumstances.c says which members it looks at.
CREATE FUNCTION farm.circumstances(r farm.runs, x farm.results, flags text[]) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_strip_nulls(r.properties || jsonb_build_object(
    'model', r.model, 'host', r.host, 'driver', r.driver, 'toolkit', r.toolkit,
    'kernel_hash', r.kernel_hash, 'gpufarm_version', r.gpufarm_version,
    'sm_clock_mhz', x.sm_clock_mhz, 'memory_clock_mhz', x.memory_clock_mhz,
    'temperature_c', x.temperature_c,
    'throttle_reasons', coalesce(
        x.throttle_reasons, CASE WHEN 'throttled' = ANY (flags) THEN 'throttled' ELSE 'none' END)));

-- Figures, and in their place the results that have none: one for each metric of the benchmark.
-- `status` is measured, tenant, failed or unsupported.
CREATE FUNCTION farm.observations(filter jsonb)
RETURNS TABLE (point_id integer, metric text, unit text, better text, run_id bigint,
               "time" timestamptz, value double precision, low double precision,
               high double precision, flags text[], status text, reason text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT s.point_id, s.metric, s.unit, s.better, f.run_id, f.time, f.value, f.low, f.high, f.flags,
           coalesce(farm.left_out_as(f.flags, NULL), 'measured'), NULL
    FROM farm.filtered_figures(filter) f
    JOIN farm.series s ON s.id = f.series_id
    UNION ALL
    SELECT x.point_id, m.metric, m.unit, m.better, x.run_id, x.time, NULL, NULL, NULL, '{}', x.status,
           x.reason
    FROM farm.results x
    JOIN farm.filtered_runs(filter) r ON r.id = x.run_id
    JOIN farm.filtered_points(filter) p ON p.id = x.point_id
    JOIN (SELECT DISTINCT benchmark, metric, unit, better
          FROM farm.series JOIN farm.points ON points.id = series.point_id) m USING (benchmark)
    WHERE x.status <> 'measured' AND farm.matches(m.metric, filter -> 'metric')
      AND farm.in_period(x.time, filter);
END;

-- The observations that count, each in its group: NULL if it has no value for the grouping. `by` is
-- one of the groupings of `compare`, and `param` the name that goes with 'param'.
--
-- `model` is set where a group may hold several, which must not be pooled. `scope` says what a group
-- has to have been measured on for the series to be expected of it. The shipped examples give way to
-- a farm's own figures for the same series and model, or group.
CREATE FUNCTION farm.grouped_observations(filter jsonb, by text, param text, with_recorded boolean)
RETURNS TABLE (benchmark text, version text, params jsonb, metric text, unit text, better text,
               model text, scope text, "group" text, device text, point_id integer, run_id bigint,
               "time" timestamptz, value double precision, low double precision,
               high double precision, flags text[], status text, reason text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH placed AS NOT MATERIALIZED (
        SELECT o.*, p.benchmark, p.version, r.model, r.recorded, d.uuid AS device,
               CASE by WHEN 'param' THEN p.params - param ELSE p.params END AS params,
               CASE WHEN by NOT IN ('model', 'arch', 'host', 'device') THEN r.model END AS stratum,
               CASE WHEN by IN ('version', 'param') THEN p.benchmark ELSE d.kind END AS scope,
               CASE by WHEN 'model' THEN r.model
                       WHEN 'arch' THEN r.arch
                       WHEN 'driver' THEN r.driver
                       WHEN 'toolkit' THEN r.toolkit
                       WHEN 'host' THEN r.host
                       WHEN 'device' THEN d.uuid
                       WHEN 'job' THEN r.job_id::text
                       WHEN 'version' THEN p.version
                       WHEN 'param' THEN p.params ->> param
                       WHEN 'time' THEN farm.period_of(o.time, filter) END AS "group"
        FROM farm.observations(filter) o
        JOIN farm.points p ON p.id = o.point_id
        JOIN farm.runs r ON r.id = o.run_id
        JOIN farm.devices d ON d.id = r.device_id
        WHERE r.excluded IS NULL AND farm.period_of(o.time, filter) IS NOT NULL
    ), counted AS (
        SELECT * FROM placed WHERE NOT recorded
        UNION ALL
        SELECT * FROM placed example
        WHERE with_recorded AND recorded AND NOT EXISTS (
            SELECT FROM placed own
            WHERE NOT own.recorded AND own.status = 'measured'
              AND (own.point_id, own.metric) = (example.point_id, example.metric)
              AND (own.model = example.model
                   OR (own.stratum IS NULL AND own."group" = example."group")))
    )
    SELECT benchmark, version, params, metric, unit, better, stratum, scope, "group", device,
           point_id, run_id, time, value, low, high, farm.flags_of(flags, recorded, NULL), status,
           reason
    FROM counted;
END;
