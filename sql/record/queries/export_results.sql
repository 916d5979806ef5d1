-- A page of one run's Results. `has_more` is false if the run has none after these.
-- $1 filter, $2 run id, $3 and $4 the time and point id of the last row before, $5 page size,
-- $6 and $7 the run's first and last time, which spare the planner all other months
WITH rest AS NOT MATERIALIZED (
    SELECT f.* FROM farm.figures f LEFT JOIN farm.points p ON p.id = f.point_id
    WHERE run_id = $2 AND last_time >= $3 AND (time, point_id) > ($3, $4)
      AND farm.may_be_in_period(last_time, $1) AND farm.in_period(time, $1)
      AND last_time BETWEEN $6 AND $7
      AND farm.matches(metric, $1 -> 'metric') AND farm.point_passes(p.benchmark, p.version, p.params, $1)
), horizon AS MATERIALIZED (
    -- No block reaches across a minute's end, so a long run is sorted a few minutes at a time.
    SELECT coalesce((SELECT date_trunc('minute', last_time) + interval '1 minute' FROM rest
                     ORDER BY last_time OFFSET $5 LIMIT 1), 'infinity') AS time
), last_row AS MATERIALIZED (
    SELECT DISTINCT time, point_id FROM rest WHERE last_time < (SELECT time FROM horizon)
    ORDER BY time, point_id OFFSET $5 - 1 LIMIT 1
), page AS MATERIALIZED ( -- or Citus would garble jsonb_agg(... ORDER BY)
    SELECT time, point_id, warning, facts, exact_telemetry, throttle_reasons, metric, unit, better, value, low,
           high, flags, last_id, place
    FROM rest
    WHERE last_time < (SELECT time FROM horizon)
      AND ((time, point_id) > (SELECT time, point_id FROM last_row)) IS NOT TRUE
), sampled AS MATERIALIZED (
    SELECT last_id, samples FROM farm.samples
    WHERE last_time BETWEEN $6 AND $7 AND last_id = ANY (ARRAY(SELECT DISTINCT last_id FROM page))
), measured AS (
    SELECT time, point_id, 'measured' AS status, min(warning) AS reason, (array_agg(facts))[1] AS facts,
           (array_agg(jsonb_build_object(
               'sm_clock_mhz', exact_telemetry -> 0, 'memory_clock_mhz', exact_telemetry -> 1,
               'temperature_c', exact_telemetry -> 2, 'power_w', exact_telemetry -> 3,
               'throttle_reasons', throttle_reasons)))[1] AS telemetry,
           jsonb_agg(jsonb_build_object('metric', metric, 'unit', unit, 'better', better, 'value', value,
                                        'low', low, 'high', high, 'flags', flags,
                                        'samples', farm.unpacked_samples(samples[place]))
                     ORDER BY metric COLLATE "C") AS figures
    FROM page LEFT JOIN sampled USING (last_id)
    GROUP BY time, point_id
), unmeasured AS (
    SELECT time, point_id, status, reason, facts::jsonb, telemetry::jsonb, NULL::jsonb FROM farm.gaps
    WHERE run_id = $2 AND (time, point_id) > ($3, $4) AND time < (SELECT time FROM horizon)
      AND farm.in_period(time, $1) AND NOT $1 ? 'metric'
      AND (SELECT farm.point_passes(benchmark, version, params, $1) FROM farm.points WHERE id = point_id)
    ORDER BY time, point_id LIMIT $5
)
SELECT x.time, x.point_id, count(*) OVER () >= $5 OR isfinite((SELECT time FROM horizon)) AS has_more,
       (SELECT jsonb_build_object(
           'benchmark', p.benchmark, 'version', p.version, 'params', p.params,
           'time_us', farm.time_to_us(x.time), 'status', x.status, 'reason', x.reason, 'facts', x.facts,
           'telemetry', nullif(jsonb_strip_nulls(x.telemetry), '{}'), 'figures', x.figures)
        FROM farm.points p WHERE p.id = x.point_id) AS result
FROM (TABLE measured UNION ALL TABLE unmeasured) x
ORDER BY x.time, x.point_id LIMIT $5;
