-- $1 job id
SELECT token_id FROM farm.jobs WHERE id = $1 FOR NO KEY UPDATE;
