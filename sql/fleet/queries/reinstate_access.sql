-- Undoes suspend_access.sql, for all that have not been revoked meanwhile.
WITH tokens AS (
    UPDATE farm.tokens SET revoked_at = NULL WHERE farm.key_standing(revoked_at) = 'suspended'
    RETURNING id
), agents AS (
    UPDATE farm.agents SET revoked_at = NULL WHERE farm.key_standing(revoked_at) = 'suspended'
    RETURNING id
), receivers AS (
    UPDATE farm.receivers SET ready_at = now(), error = NULL WHERE error = 'suspended'
)
SELECT (SELECT count(*) FROM tokens) AS tokens, (SELECT count(*) FROM agents) AS agents;
