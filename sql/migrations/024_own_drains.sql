-- A device that was drained by name has a reason of its own, which outlasts a drain of its host.
ALTER TABLE farm.devices
    ADD drained_alone boolean NOT NULL DEFAULT false,
    ADD CHECK (drained_since IS NOT NULL OR NOT drained_alone);
-- A drain of a host gave all its devices the same reason.
UPDATE farm.devices d SET drained_alone = true
WHERE drained_since IS NOT NULL
  AND EXISTS (SELECT FROM farm.devices WHERE agent_id = d.agent_id AND drain_reason IS DISTINCT FROM d.drain_reason);
