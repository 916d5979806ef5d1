-- Alertmanager forgets its alerts when it restarts, so it is told each minute of those that stand, and of
-- those that have just ended.
WITH due AS (
    UPDATE farm.receivers SET repeated_at = now()
    WHERE id = ANY (ARRAY(
        SELECT id FROM farm.receivers r
        WHERE kind = 'alertmanager' AND repeated_at < now() - interval '1 minute'
          AND NOT EXISTS (SELECT FROM farm.notifications WHERE receiver_id = r.id AND refused_until IS NULL)
        FOR NO KEY UPDATE SKIP LOCKED))
    RETURNING id
)
INSERT INTO farm.notifications (receiver_id, alert_id, event, alert)
SELECT due.id, a.id, 'repeated', to_jsonb(a)
FROM due, public.alerts a
WHERE (a.resolved IS NULL OR a.resolved > now() - interval '5 minutes')
  AND NOT EXISTS (SELECT FROM farm.notifications
                  WHERE (receiver_id, alert_id) = (due.id, a.id) AND refused_until IS NOT NULL);
