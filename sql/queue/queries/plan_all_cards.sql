-- As plan_experiment.sql, for an experiment on all of a host's cards. The targets must take in the host, or
-- each of its cards. A host's own model says nothing of its cards, so its queue is chosen here under any spread.
-- $1 selector, $2 spread, $3 what it needs of an agent, $4 whether it is only for hosts that have that
WITH matching AS (
    SELECT d.uuid, d.host, cards.model, $4::boolean AND NOT d.benchmarks @> $3 AS is_left_out,
           coalesce(lasting, d.obstacle, farm.obstacle_on_cards(d.agent_id)) AS hindrance,
           lasting IS NOT NULL AS lasts
    FROM farm.fleet_devices d, LATERAL (
        SELECT count(*), min(card.model) AS model, bool_and(farm.selects($1, card)) AS are_selected
        FROM farm.fleet_devices card
        WHERE card.agent_id = d.agent_id AND card.kind = 'gpu' AND card.missing_since IS NULL) cards,
        LATERAL (SELECT CASE WHEN d.online THEN farm.unmet_need($3, d) END) AS unmet (lasting)
    WHERE d.kind = 'host' AND cards.count > $4::integer AND (cards.are_selected OR farm.selects($1, d))
), chosen AS (
    SELECT DISTINCT ON (target) *
    FROM matching, LATERAL (SELECT CASE $2::text WHEN 'each' THEN uuid WHEN 'per-model' THEN model END) AS t (target)
    WHERE NOT is_left_out
    ORDER BY target, hindrance IS NOT NULL, lasts, host
)
SELECT coalesce(jsonb_agg('device ' || uuid), '[]') AS queues, count(*) AS targets, count(hindrance) AS unserved,
       coalesce(jsonb_agg(jsonb_build_object('device', uuid, 'host', host, 'model', model, 'obstacle', hindrance,
                                             'obstacle_lasts', lasts)
                          ORDER BY host, uuid), '[]') AS devices,
       (SELECT min(host) || concat(' and ' || nullif(count(*) - 1, 0) || ' more')
        FROM matching WHERE is_left_out) AS left_out
FROM chosen;
