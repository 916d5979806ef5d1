-- A drain of a narrower scope keeps its reason. $1 selector, $2 the reason, $3 the selector's scope
WITH chosen AS MATERIALIZED (
    SELECT id FROM farm.devices
    WHERE id IN (SELECT id FROM farm.fleet_devices d WHERE farm.selects($1, d))
    ORDER BY id FOR NO KEY UPDATE
), drained AS (
    UPDATE farm.devices SET drain_reason = $2, drain_scope = $3, drained_since = coalesce(drained_since, now())
    WHERE id IN (TABLE chosen) AND (drain_scope IS NULL OR drain_scope >= $3::farm.drain_scope)
    RETURNING pg_notify('gpufarm_work', '')
)
SELECT count(*) AS devices FROM chosen;
