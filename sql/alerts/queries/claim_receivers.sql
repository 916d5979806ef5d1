-- Leases the receivers that have something to be sent, so that one coordinator sends it. $1 seconds
WITH due AS MATERIALIZED (
    SELECT id FROM farm.receivers r
    WHERE ready_at <= now() AND EXISTS (SELECT FROM farm.next_notifications(r.id))
    FOR NO KEY UPDATE SKIP LOCKED
)
UPDATE farm.receivers r SET ready_at = now() + make_interval(secs => $1)
FROM due WHERE r.id = due.id
RETURNING r.id, name, kind, origin, url, secret, failures, ready_at::text AS lease;
