-- Takes devices that no agent offers out of the fleet. Their results stay. A card that only hooks or imports
-- tell of loses its status and alerts, until more results come. $1 selector
WITH chosen AS MATERIALIZED (
    SELECT id FROM farm.devices
    WHERE id IN (SELECT id FROM farm.fleet_devices d WHERE farm.selects($1, d) AND NOT d.online)
    ORDER BY id FOR NO KEY UPDATE
), forgotten AS (
    UPDATE farm.devices SET agent_id = NULL WHERE id IN (SELECT id FROM chosen)
    RETURNING id
), unwatched AS (
    DELETE FROM farm.judgements j USING farm.card_places c JOIN farm.devices d USING (id)
    WHERE j.device_id = c.id AND NOT c.in_fleet AND coalesce($1 -> 'labels', '{}') = '{}'
      AND farm.matches(c.kind, $1 -> 'kind') AND farm.matches(c.model, $1 -> 'model')
      AND farm.matches(d.arch, $1 -> 'arch') AND farm.matches(c.host, $1 -> 'host')
      AND farm.matches(c.uuid, $1 -> 'device') AND farm.matches(c.slot, $1 -> 'slot')
    RETURNING c.id
)
SELECT count(*) AS devices FROM (TABLE forgotten UNION TABLE unwatched) gone;
