-- Newest first. $1 the last id of the page before, or NULL, $2 page size
SELECT * FROM farm.job_progress WHERE $1::bigint IS NULL OR id < $1 ORDER BY id DESC LIMIT $2;
