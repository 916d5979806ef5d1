CREATE OR REPLACE VIEW farm.fleet_devices AS
SELECT d.*, a.host, a.labels, a.benchmarks, a.notes, a.gpufarm_version, a.greeted_at,
       d.missing_since IS NULL AND a.online_until > now() AS online,
       -- What keeps it from taking work, if anything does.
       CASE WHEN d.drained_since IS NOT NULL THEN 'drained' ELSE found.trouble END AS obstacle,
       -- What would, if it were resumed.
       CASE WHEN d.drained_since IS NOT NULL THEN found.trouble END AS underlying_state,
       (d.drain_scope = 'device') IS TRUE AS drained_alone,
       coalesce(d.drain_reason, CASE WHEN a.online_until > now() THEN d.hold_reason END) AS reason,
       least(a.online_until, d.missing_since, d.held_since, d.drained_since) AS able_until
FROM farm.devices d
JOIN farm.agents a ON a.id = d.agent_id,
LATERAL (SELECT CASE WHEN a.online_until <= now() THEN 'offline'
                     WHEN d.missing_since IS NOT NULL THEN 'missing'
                     ELSE d.hold_cause END AS trouble) found
WHERE farm.key_standing(a.revoked_at) <> 'revoked';
