-- The drain that a host as a whole is under, for its devices of one kind. A group's counts only if none of
-- those is left at work, since it may have picked single cards. No resume reaches the devices of a revoked
-- agent, so they count only if they are being offered again.
CREATE OR REPLACE FUNCTION farm.host_drain(host_name text, device_kind text, offered_uuids text[])
RETURNS TABLE (since timestamptz, reason text, scope farm.drain_scope)
LANGUAGE sql STABLE AS $$
    WITH hosted AS (
        SELECT d.id, d.kind, d.drained_since, d.drain_reason, d.drain_scope
        FROM farm.agents a JOIN farm.devices d ON d.agent_id = a.id
        WHERE a.host = host_name AND (farm.key_standing(a.revoked_at) <> 'revoked' OR d.uuid = ANY (offered_uuids))
    )
    SELECT drained_since, drain_reason, drain_scope FROM hosted
    WHERE drain_scope = 'host'
       OR drain_scope = 'group' AND NOT EXISTS (SELECT FROM hosted WHERE kind = device_kind AND drain_scope IS NULL)
    ORDER BY drain_scope, kind <> device_kind, id LIMIT 1;
$$;
