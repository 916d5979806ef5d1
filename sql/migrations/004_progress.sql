-- What becomes of a task, and how far tasks and jobs have come.

-- Ends an attempt that is still open, and settles its task. An attempt that has already ended
-- changes nothing: this is the fence against an agent that comes back after its lease.
CREATE FUNCTION farm.end_attempt(attempt bigint, how text, why text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    max_failures CONSTANT integer := 3;
    ended farm.attempts;
    missing integer;
    failed integer;
    strike integer;
    next_state text;
BEGIN
    UPDATE farm.attempts SET ended_at = now(), outcome = how, error = why
    WHERE id = attempt AND ended_at IS NULL
    RETURNING * INTO ended;
    IF NOT FOUND THEN
        RETURN;
    END IF;

    SELECT e.point_count - stored.points, stored.failed INTO missing, failed
    FROM farm.tasks t
    JOIN farm.experiments e ON e.id = t.experiment_id,
    LATERAL (SELECT count(*) AS points, count(*) FILTER (WHERE status = 'failed') AS failed
             FROM farm.results WHERE task_id = t.id AND device_id = ended.device_id) stored
    WHERE t.id = ended.task_id;

    -- What is stored decides, whatever the agent says.
    strike := (missing > 0 AND how <> 'returned')::integer;
    SELECT CASE WHEN missing = 0 AND failed = 0 THEN 'done'
                WHEN missing = 0 OR failures + strike >= max_failures THEN 'failed'
                ELSE 'queued' END
    INTO next_state FROM farm.tasks WHERE id = ended.task_id;

    UPDATE farm.tasks
    SET state = next_state,
        failures = failures + strike,
        ended_at = CASE WHEN next_state <> 'queued' THEN now() END,
        error = CASE WHEN missing > 0 THEN coalesce(why, error, 'its results were not accepted')
                     WHEN failed > 0 THEN format('%s of its points failed', failed) END
    WHERE id = ended.task_id;
    IF next_state = 'queued' THEN
        NOTIFY gpufarm_work;
    END IF;
END $$;

CREATE VIEW farm.task_progress AS
SELECT t.*, e.job_id, e.benchmark, e.version, e.point_count AS points, stored.*
FROM farm.tasks t
JOIN farm.experiments e ON e.id = t.experiment_id,
LATERAL (SELECT count(*) FILTER (WHERE status = 'measured') AS measured,
                count(*) FILTER (WHERE status = 'unsupported') AS unsupported,
                count(*) FILTER (WHERE status = 'failed') AS failed
         FROM farm.results WHERE task_id = t.id AND device_id = t.device_id) stored;

CREATE VIEW farm.job_progress AS
SELECT j.id, j.name, progress.state, j.submitted_at AS submitted, progress.ended, j.spread,
       j.selector AS targets, progress.task_count, progress.points, progress.measured,
       progress.unsupported, progress.failed,
       progress.points - progress.measured - progress.unsupported - progress.failed AS missing
FROM farm.jobs j,
LATERAL (SELECT CASE WHEN bool_and(state = 'done') THEN 'done'
                     WHEN bool_and(ended_at IS NOT NULL) THEN 'failed'
                     WHEN bool_and(state = 'queued' AND device_id IS NULL) THEN 'queued'
                     ELSE 'running' END AS state,
                CASE WHEN bool_and(ended_at IS NOT NULL) THEN max(ended_at) END AS ended,
                count(*) AS task_count, sum(points) AS points, sum(measured)::bigint AS measured,
                sum(unsupported)::bigint AS unsupported, sum(failed)::bigint AS failed
         FROM farm.task_progress WHERE job_id = j.id) progress;
