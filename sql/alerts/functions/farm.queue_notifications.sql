-- Puts each change of an alert in the outbox, in the transaction that makes it.
CREATE OR REPLACE FUNCTION farm.queue_notifications() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
    what CONSTANT text := CASE WHEN TG_OP = 'INSERT' THEN 'opened'
                               WHEN NEW.state = 'resolved' THEN 'resolved'
                               WHEN (OLD.state, NEW.state) = ('open', 'acked') THEN 'acked'
                               WHEN (OLD.state, NEW.state) = ('acked', 'open') THEN 'reopened'
                               WHEN NEW.state = 'open' AND (NEW.severity, NEW.action) <> (OLD.severity, OLD.action)
                                   THEN 'updated' END;
BEGIN
    IF what IS NULL THEN
        RETURN NULL;
    END IF;
    -- So that a receiver which is being added is either seen here, or sees this alert.
    PERFORM pg_advisory_xact_lock_shared(hashtext('gpufarm receivers'));
    INSERT INTO farm.notifications (receiver_id, alert_id, event, alert)
    SELECT r.id, NEW.id, what, (SELECT to_jsonb(a) FROM public.alerts a WHERE id = NEW.id)
    FROM farm.receivers r
    WHERE what <> 'acked' OR r.kind = 'alertmanager';
    RETURN NULL;
END $$;
