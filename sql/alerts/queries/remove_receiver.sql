-- $1 receiver id
DELETE FROM farm.receivers WHERE id = $1::bigint RETURNING id, name;
