-- What compare, outliers and changes read.

CREATE INDEX unmeasured_results ON farm.results (point_id, device_id, time) WHERE status <> 'measured';
CREATE INDEX tenant_figures ON farm.figures (series_id, device_id, time) WHERE 'tenant' = ANY (flags);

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

-- An import may say that a figure was throttled, and not why.
CREATE FUNCTION farm.throttling(reasons text, flags text[]) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN coalesce(reasons, CASE WHEN 'throttled' = ANY (flags) THEN 'throttled' ELSE 'none' END);

-- A verdict reads each device's figures for each series, which are too many for rows or JSON. So a
-- group's devices come end to end in one bytea, which coordinator/api/sides.c takes apart.

CREATE FUNCTION farm.pack_text(words text) RETURNS bytea
LANGUAGE sql STABLE
RETURN textsend(coalesce(words, '')) || '\x00'::bytea;

CREATE FUNCTION farm.pack_circumstances(setup integer, host text, sm_clock_mhz real,
    memory_clock_mhz real, temperature_c real, throttle_reasons text, flags text[]) RETURNS bytea
LANGUAGE sql STABLE
RETURN int4send(setup) || float4send(coalesce(sm_clock_mhz, 'NaN'))
    || float4send(coalesce(memory_clock_mhz, 'NaN')) || float4send(coalesce(temperature_c, 'NaN'))
    || farm.pack_text(host) || farm.pack_text(farm.throttling(throttle_reasons, flags));

-- 26 bytes.
CREATE FUNCTION farm.pack_figure(value float8, low float8, high float8, flags text[], recorded boolean)
RETURNS bytea
LANGUAGE sql IMMUTABLE
RETURN float8send(value) || float8send(coalesce(low, value)) || float8send(coalesce(high, value))
    || int2send((('noisy' = ANY (flags))::integer + 2 * ('throttled' = ANY (flags))::integer
                 + 4 * ('doubtful' = ANY (flags))::integer + 8 * recorded::integer)::smallint);

CREATE FUNCTION farm.newest_figures(figures bytea, count integer) RETURNS bytea
LANGUAGE sql IMMUTABLE
RETURN substr(figures, 1, 26 * count);

-- The two kinds of record: a device's figures, and why it has none.

CREATE FUNCTION farm.pack_measured(device bytea, circumstances bytea, figures bytea) RETURNS bytea
LANGUAGE sql IMMUTABLE
RETURN device || (int4send(length(figures) / 26) || circumstances || figures);

CREATE FUNCTION farm.pack_gap(device bytea, status text, reason text) RETURNS bytea
LANGUAGE sql STABLE
RETURN device || int4send(0) || farm.pack_text(status) || farm.pack_text(reason);

CREATE VIEW farm.metrics AS
SELECT DISTINCT benchmark, metric, unit, better
FROM farm.series JOIN farm.points ON points.id = series.point_id;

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
    JOIN farm.metrics m USING (benchmark)
    WHERE x.status <> 'measured' AND farm.matches(m.metric, filter -> 'metric')
      AND farm.in_period(x.time, filter)
      AND (NOT filter ? 'job' OR x.run_id = ANY (ARRAY(SELECT id FROM farm.filtered_runs(filter))));
END;

-- The observations that count, each in its group: NULL if it has no value for the grouping. `by` is
-- one of the groupings of `compare`, and `param` the name that goes with 'param'.
--
-- `model` is set where a group may hold several, which must not be pooled. `scope` says what a group
-- has to have been measured on for the series to be expected of it. The shipped examples give way to
-- a farm's own figures for the same series and model, or group.
CREATE FUNCTION farm.grouped_observations(filter jsonb, by text, param text, with_recorded boolean)
RETURNS TABLE (metric text, unit text, better text, model text, scope text, "group" text, device text,
               point_id integer, run_id bigint, "time" timestamptz, value double precision,
               low double precision, high double precision, flags text[], status text, reason text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH placed AS NOT MATERIALIZED (
        SELECT o.*, r.model, r.recorded, d.uuid AS device,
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
    SELECT metric, unit, better, stratum, scope, "group", device, point_id, run_id, time, value, low,
           high, farm.flags_of(flags, recorded, NULL), status, reason
    FROM counted;
END;
