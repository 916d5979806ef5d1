-- A device's own reason yields only to another of its own.
-- $1 selector, $2 the reason, $3 whether the selector names single devices
WITH chosen AS MATERIALIZED (
    SELECT id FROM farm.devices
    WHERE id IN (SELECT id FROM farm.fleet_devices d WHERE farm.selects($1, d))
    ORDER BY id FOR NO KEY UPDATE
), drained AS (
    UPDATE farm.devices SET drain_reason = $2, drained_alone = $3, drained_since = coalesce(drained_since, now())
    WHERE id IN (TABLE chosen) AND ($3::boolean OR NOT drained_alone)
    RETURNING pg_notify('gpufarm_work', '')
)
SELECT count(*) AS devices FROM chosen;
