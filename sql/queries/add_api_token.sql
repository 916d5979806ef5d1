-- A revoked token stays revoked. $1 name, $2 the token's SHA-256
INSERT INTO farm.api_tokens (name, sha256) VALUES ($1, $2) ON CONFLICT DO NOTHING;
