-- Ends a lease, unless another coordinator has it by now. $1 receiver id, $2 the lease, $3 array of the
-- notifications' ids, $4 the error, or NULL, $5 whether they were at fault, $6 seconds to pause, or NULL to stop
WITH receiver AS (
    UPDATE farm.receivers
    SET ready_at = coalesce(now() + make_interval(secs => $6), 'infinity'), error = $4::text,
        failures = CASE WHEN $4 IS NULL THEN 0 ELSE failures + 1 END,
        delivered_at = CASE WHEN $4 IS NULL THEN now() ELSE delivered_at END
    WHERE id = $1 AND ready_at = $2::timestamptz
    RETURNING id
), refused AS (
    -- For longer than the receiver's pause, or no other would get a turn.
    UPDATE farm.notifications
    SET refused_until = now() + make_interval(secs => 2 * $6) + least(now() - at, interval '1 hour') / 2
    WHERE $5::boolean AND id = ANY ($3::bigint[]) AND receiver_id = (TABLE receiver)
)
DELETE FROM farm.notifications WHERE $4 IS NULL AND id = ANY ($3) AND receiver_id = (TABLE receiver);
