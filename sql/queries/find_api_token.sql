-- $1 the token's SHA-256
SELECT id FROM farm.api_tokens WHERE sha256 = $1 AND revoked_at IS NULL;
