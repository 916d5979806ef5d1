-- $1 job id, $2 benchmark, $3 version, $4 device kind, $5 array of objects with params,
-- $6 array of queues
WITH experiment AS (
    INSERT INTO farm.experiments (job_id, benchmark, version, kind, point_ids)
    SELECT $1, $2, $3, $4, array_agg(p.id ORDER BY given.place)
    FROM jsonb_array_elements($5) WITH ORDINALITY AS given(point, place)
    JOIN farm.points p ON (p.benchmark, p.version, p.params) = ($2, $3, given.point -> 'params')
    RETURNING id
)
INSERT INTO farm.tasks (experiment_id, queue)
SELECT experiment.id, queue FROM experiment, jsonb_array_elements_text($6) AS queue;
