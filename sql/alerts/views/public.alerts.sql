CREATE OR REPLACE VIEW public.alerts AS
SELECT a.id, c.uuid AS device, a.host, c.index, a.severity, a.state, a.cause, a.summary, a.action,
       to_jsonb(a.evidence) AS evidence,
       to_jsonb(ARRAY(SELECT uuid FROM farm.devices WHERE id = ANY (a.device_ids) ORDER BY uuid)) AS devices,
       a.first_seen, coalesce(a.seen_at, a.resolved_at, now()) AS last_seen, a.resolved_at AS resolved,
       a.ack_by, a.ack_reason, a.ack_until
FROM farm.alerts a
LEFT JOIN LATERAL (SELECT uuid, index FROM farm.card_places WHERE id = a.device_id LIMIT 1) c ON true;
