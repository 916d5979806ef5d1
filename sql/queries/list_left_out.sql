-- How many of the figures that match stay out of a verdict, and why.
-- $1 filter, $2 whether the shipped examples count
SELECT cause, r.excluded AS reason, count(*) AS figures
FROM farm.filtered_figures($1) f
JOIN farm.runs r ON r.id = f.run_id,
LATERAL coalesce(CASE WHEN r.recorded AND NOT $2 THEN 'recorded' END,
                 farm.left_out_as(f.flags, r.excluded)) AS cause
WHERE cause IS NOT NULL AND farm.period_of(f.time, $1) IS NOT NULL
GROUP BY cause, r.excluded
ORDER BY figures DESC, cause, reason;
