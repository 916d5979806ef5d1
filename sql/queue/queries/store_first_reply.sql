-- $1 token id, $2 idempotency key, $3 reply
UPDATE farm.idempotency_keys SET reply = $3 WHERE (token_id, key) = ($1, $2);
