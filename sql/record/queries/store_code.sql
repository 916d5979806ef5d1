-- $1 each Code with its result's time_us, by its id
-- Only a run's first result brings the code, and the run may go on into the next month.
INSERT INTO farm.code AS old (id, cubin, function, log, last_month)
SELECT key, decode(cubin, 'base64'), function, coalesce(log, '[]'), month
FROM jsonb_each($1), jsonb_to_record(value) AS given(cubin text, function bigint, log jsonb, time_us bigint),
     date_trunc('month', farm.time_from_us(time_us) + interval '1 day') AS month
WHERE NOT EXISTS (SELECT FROM farm.code WHERE id = key AND last_month >= month)
ORDER BY key
ON CONFLICT (id) DO UPDATE SET last_month = greatest(old.last_month, excluded.last_month);
