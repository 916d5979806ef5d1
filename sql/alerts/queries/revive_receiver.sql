-- After a test that went through. $1 receiver id
WITH refused AS (
    UPDATE farm.notifications SET refused_until = now() WHERE receiver_id = $1::bigint AND refused_until > now()
)
UPDATE farm.receivers
SET failures = 0, error = NULL, ready_at = CASE WHEN ready_at = 'infinity' THEN now() ELSE ready_at END
WHERE id = $1::bigint;
