-- $1 job id
SELECT submission FROM farm.jobs WHERE id = $1;
