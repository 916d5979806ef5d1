-- How a drain chose its devices: by their own names, by their hosts' names, or in any other way, as by a
-- label, a pattern or a range. A drain outlasts those of a wider scope.
CREATE TYPE farm.drain_scope AS ENUM ('device', 'host', 'group');
ALTER TABLE farm.devices ADD drain_scope farm.drain_scope;

-- A drain gave all its devices the same reason. One that is not clearly a card's or a host's becomes a
-- group's, which any resume ends.
UPDATE farm.devices d
SET drain_scope = CASE
    WHEN reason.devices = 1 AND d.kind = 'gpu' AND host.devices > 1 THEN 'device'
    WHEN reason.hosts = 1 AND host.is_drained THEN 'host'
    ELSE 'group' END::farm.drain_scope
FROM (SELECT drain_reason, count(*) AS devices, count(DISTINCT agent_id) AS hosts
      FROM farm.devices GROUP BY drain_reason) reason,
     (SELECT agent_id, count(*) AS devices, bool_and(drained_since IS NOT NULL) AS is_drained
      FROM farm.devices GROUP BY agent_id) host
WHERE reason.drain_reason = d.drain_reason AND coalesce(host.agent_id, 0) = coalesce(d.agent_id, 0);
ALTER TABLE farm.devices ADD CHECK ((drained_since IS NULL) = (drain_scope IS NULL));
