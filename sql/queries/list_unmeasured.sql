-- Why points of a job have no figure, with one of the points for each reason. $1 job id
SELECT status, benchmark, model, count(*) AS points, reason,
       (array_agg(params ORDER BY time))[1] AS example
FROM public.unmeasured
WHERE job = $1
GROUP BY status, benchmark, model, reason
ORDER BY status, benchmark, model, reason;
