-- $1 fingerprint, $2 token id
WITH tidied AS (
    DELETE FROM farm.sessions WHERE expires_at < now() - interval '7 days'
)
INSERT INTO farm.sessions (fingerprint, token_id, expires_at) VALUES ($1, $2, now() + interval '1 day')
RETURNING expires_at AS expires;
