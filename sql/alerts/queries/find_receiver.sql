-- $1 receiver id
SELECT id, name, kind, origin, url, secret, failures FROM farm.receivers WHERE id = $1::bigint;
