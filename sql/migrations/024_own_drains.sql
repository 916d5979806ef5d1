-- How a drain chose its devices: by their own names, by their hosts' names, or in any other way, as by a
-- label, a pattern or a range. A drain outlasts those of a wider scope.
CREATE TYPE farm.drain_scope AS ENUM ('device', 'host', 'group');
ALTER TABLE farm.devices ADD drain_scope farm.drain_scope;

-- A drain gave all its devices the same reason.
UPDATE farm.devices d
SET drain_scope = CASE
    WHEN EXISTS (SELECT FROM farm.devices WHERE agent_id = d.agent_id AND drain_reason IS DISTINCT FROM d.drain_reason)
        THEN 'device'
    WHEN EXISTS (SELECT FROM farm.devices WHERE agent_id <> d.agent_id AND drain_reason = d.drain_reason)
        THEN 'group'
    ELSE 'host' END::farm.drain_scope
WHERE drained_since IS NOT NULL;
ALTER TABLE farm.devices ADD CHECK ((drained_since IS NULL) = (drain_scope IS NULL));
