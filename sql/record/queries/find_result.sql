-- $1 a figure's id
SELECT f.id, f.time, r.job, r.run, r.host, r.device, r.kind, r.model, r.arch, r.driver, r.toolkit,
       r.kernel_hash, r.gpufarm_version, r.properties, r.tags, r.labels, r.readings,
       CASE WHEN r.readings #>> '{start,index}' ~ '^\d{1,9}$' THEN (r.readings #>> '{start,index}')::integer END AS index,
       p.benchmark, p.version, p.params, f.metric, f.unit, f.better, f.value, f.low, f.high,
       to_jsonb(farm.flags_of(f.flags, r.recorded, r.excluded)) AS flags, r.excluded,
       f.exact_telemetry -> 0 AS sm_clock_mhz, f.exact_telemetry -> 1 AS memory_clock_mhz,
       f.exact_telemetry -> 2 AS temperature_c, f.exact_telemetry -> 3 AS power_w,
       f.throttle_reasons, f.facts, to_jsonb(f.samples) AS samples, f.warning,
       (SELECT definition FROM farm.kernels WHERE hash = r.kernel_hash) AS kernel
FROM farm.figure_with_id($1) f
JOIN farm.points p ON p.id = f.point_id
JOIN public.runs r ON r.run = (SELECT uuid FROM farm.runs WHERE id = f.run_id);
