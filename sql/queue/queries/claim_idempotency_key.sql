-- Waits for any transaction that is using the key. `reply` is NULL if the key is now the caller's.
-- $1 token id, $2 key, $3 the submission's hash
INSERT INTO farm.idempotency_keys AS known (token_id, key, submission_hash) VALUES ($1, $2, $3)
ON CONFLICT (token_id, key) DO UPDATE SET reply = known.reply -- DO NOTHING would return no row
RETURNING submission_hash = $3 AS is_same, reply;
