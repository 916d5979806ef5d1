-- Records an agent's Hello, but for its devices.
-- $1 agent id, $2 Hello, $3 lease in seconds, $4 the request's sequence
WITH replaced AS (
    INSERT INTO farm.past_labels (agent_id, until, labels)
    SELECT id, now(), labels FROM farm.agents
    WHERE id = $1 AND greeted_at IS NOT NULL AND labels <> coalesce($2::jsonb -> 'labels', '{}')
    ON CONFLICT DO NOTHING
)
UPDATE farm.agents
SET host = body ->> 'host',
    gpufarm_version = body ->> 'gpufarm_version',
    labels = coalesce(body -> 'labels', '{}'),
    notes = coalesce(inventory -> 'notes', '[]'),
    benchmarks = (SELECT coalesce(jsonb_object_agg(offer ->> 'name', offer -> 'version'), '{}')
                  FROM jsonb_array_elements(inventory -> 'benchmarks') AS offer),
    tools = coalesce(inventory -> 'tools', '[]'),
    in_allocation = body @> '{"in_allocation": true}',
    sequence = $4,
    greeted_at = now(),
    online_until = now() + make_interval(secs => $3)
FROM (SELECT $2::jsonb AS body, $2::jsonb -> 'inventory' AS inventory) hello
WHERE id = $1;
