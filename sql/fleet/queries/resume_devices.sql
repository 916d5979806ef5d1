-- $1 selector, $2 the narrowest scope of the drains that end
WITH chosen AS MATERIALIZED (
    SELECT id FROM farm.devices
    WHERE id IN (SELECT id FROM farm.fleet_devices d WHERE farm.selects($1, d))
    ORDER BY id FOR NO KEY UPDATE
), resumed AS (
    UPDATE farm.devices SET drain_reason = NULL, drain_scope = NULL, drained_since = NULL
    WHERE id IN (TABLE chosen) AND drain_scope >= $2::farm.drain_scope
    RETURNING pg_notify('gpufarm_work', '')
), held AS (
    SELECT uuid AS device, host, gpu_index AS index,
           CASE WHEN stays_drained THEN 'drained' ELSE 'quarantined' END AS state,
           CASE WHEN stays_drained THEN drain_reason ELSE hold_reason END AS reason
    FROM farm.fleet_devices, LATERAL (SELECT drain_scope < $2) AS own (stays_drained)
    WHERE id IN (TABLE chosen) AND (stays_drained OR coalesce(underlying_state, obstacle) = 'quarantined')
)
SELECT (SELECT count(*) FROM chosen) AS matched, (SELECT count(*) FROM resumed) AS devices,
       (SELECT coalesce(jsonb_agg(held ORDER BY host, index, device), '[]') FROM held) AS held;
