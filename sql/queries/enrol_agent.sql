-- A join token's own key can never become an agent's. $1 join token id, $2 the agent's public key
INSERT INTO farm.agents (join_token_id, public_key)
SELECT $1, $2 WHERE NOT EXISTS (SELECT FROM farm.tokens WHERE fingerprint = $2)
ON CONFLICT DO NOTHING;
