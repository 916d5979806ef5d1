-- The queues that an experiment's tasks go into, and the devices that could serve them.
-- $1 selector, $2 spread, $3 device kind, $4 what it needs of an agent
WITH known AS (
    SELECT d.uuid, d.host, d.model, served.queue, coalesce(lasting, d.obstacle) AS hindrance,
           lasting IS NOT NULL AS lasts
    FROM farm.fleet_devices d, farm.queues_of(d) served,
         -- An agent that is away may come back with other settings.
         LATERAL (SELECT CASE WHEN d.online THEN farm.unmet_need($4, d) END) AS unmet (lasting)
    WHERE farm.selects($1, d) AND served.spread = $2 AND d.kind = $3
), unseen AS (
    -- A host stands for those of its GPUs that the farm has never seen, whatever their model, so
    -- that the job cannot pass without them. Cards that have gone missing stand for themselves.
    SELECT d.uuid, d.host, d.model, served.queue, 'unable to offer its GPUs', true
    FROM farm.fleet_devices d, farm.queues_of(d) served
    WHERE d.properties ? 'gpu_fault' AND served.spread = 'each' AND $3 = 'gpu'
      AND ($2 = 'each' OR NOT EXISTS (SELECT FROM known))
      AND farm.matches('gpu', $1 -> 'kind') AND farm.selects($1 - '{kind,model,arch}'::text[], d)
      AND NOT EXISTS (SELECT FROM farm.devices card
                      WHERE card.agent_id = d.agent_id AND card.kind = 'gpu'
                        AND card.missing_since IS NOT NULL)
)
SELECT coalesce(jsonb_agg(DISTINCT queue), '[]') AS queues, count(DISTINCT queue) AS targets,
       count(DISTINCT queue) - count(DISTINCT queue) FILTER (WHERE hindrance IS NULL) AS unserved,
       coalesce(jsonb_agg(jsonb_build_object(
                    'device', uuid, 'host', host, 'model', model, 'obstacle', hindrance, 'obstacle_lasts', lasts)
                ORDER BY host, uuid), '[]') AS devices
FROM (TABLE known UNION ALL TABLE unseen) target;
