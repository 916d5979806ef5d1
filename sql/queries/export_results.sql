-- A page of one run's Results.
-- $1 filter, $2 run id, $3 and $4 the time and point id of the last row before, $5 page size
SELECT x.time, x.point_id, jsonb_build_object(
    'benchmark', p.benchmark, 'version', p.version, 'params', p.params,
    'time_us', farm.time_to_us(x.time), 'status', x.status, 'reason', x.reason, 'facts', x.facts,
    'telemetry', nullif(jsonb_strip_nulls(jsonb_build_object(
        'sm_clock_mhz', x.sm_clock_mhz, 'memory_clock_mhz', x.memory_clock_mhz,
        'temperature_c', x.temperature_c, 'power_w', x.power_w,
        'throttle_reasons', x.throttle_reasons)), '{}'),
    'figures', chosen.figures) AS result
FROM farm.results x
JOIN farm.filtered_points($1) p ON p.id = x.point_id,
LATERAL (SELECT jsonb_agg(jsonb_build_object(
                    'metric', s.metric, 'unit', s.unit, 'better', s.better, 'value', f.value,
                    'low', f.low, 'high', f.high, 'flags', f.flags, 'samples', f.samples)
                ORDER BY s.metric COLLATE "C") AS figures
         FROM farm.series s
         JOIN farm.figures f ON (f.series_id, f.device_id, f.time) = (s.id, x.device_id, x.time)
         WHERE s.point_id = p.id AND f.run_id = x.run_id
           AND farm.matches(s.metric, $1 -> 'metric')) chosen
WHERE x.run_id = $2 AND (x.time, x.point_id) > ($3, $4) AND farm.in_period(x.time, $1)
  AND (chosen.figures IS NOT NULL OR (x.status <> 'measured' AND NOT $1 ? 'metric'))
ORDER BY x.time, x.point_id LIMIT $5;
