-- It is told of the alerts that are open. No row if the name is taken. $1 name, $2 kind, $3 origin, $4 URL, $5 secret
WITH added AS (
    INSERT INTO farm.receivers (name, kind, origin, url, secret) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT DO NOTHING
    RETURNING id, name, kind, origin, secret
), told AS (
    INSERT INTO farm.notifications (receiver_id, alert_id, event, alert)
    SELECT added.id, a.id, 'opened', to_jsonb(a) FROM added, public.alerts a WHERE a.state = 'open' ORDER BY a.id
)
TABLE added;
