-- For one that cannot be judged. Its faults stay. $1 device id, $2 array of its rows in farm.unjudged
WITH done AS (DELETE FROM farm.unjudged WHERE id = ANY ($2::bigint[]))
UPDATE farm.judgements SET status = 'unknown' WHERE device_id = $1;
