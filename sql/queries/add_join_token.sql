-- A revoked token stays revoked. $1 name, $2 public key
INSERT INTO farm.join_tokens (name, public_key) VALUES ($1, $2) ON CONFLICT DO NOTHING;
