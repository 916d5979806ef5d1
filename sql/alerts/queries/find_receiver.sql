-- $1 receiver id
SELECT name, kind, origin, url, secret FROM farm.receivers WHERE id = $1::bigint;
