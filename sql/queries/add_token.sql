-- A token that is already known stays as it is, revoked or not.
-- $1 name, $2 role, $3 fingerprint, $4 its life in seconds, or NULL
INSERT INTO farm.tokens (name, role, fingerprint, expires_at)
VALUES ($1, $2, $3, now() + make_interval(secs => $4))
ON CONFLICT DO NOTHING
RETURNING id, name, role, expires_at AS expires;
