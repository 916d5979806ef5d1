-- $1 the token's SHA-256
SELECT id, role, farm.standing(t) AS standing
FROM farm.tokens t WHERE fingerprint = $1 AND role <> 'join';
