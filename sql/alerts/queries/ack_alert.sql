-- No row if it is resolved. $1 alert id, $2 token id, $3 reason, $4 until when, or NULL
UPDATE farm.alerts
SET state = 'acked', ack_by = (SELECT name FROM farm.tokens WHERE id = $2), ack_reason = $3, ack_until = $4
WHERE id = $1::bigint AND resolved_at IS NULL
RETURNING id;
