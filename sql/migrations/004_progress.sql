-- What becomes of a task, and how far tasks and jobs have come.

CREATE FUNCTION farm.stored_points(task bigint, device integer)
RETURNS TABLE (measured bigint, unsupported bigint, failed bigint)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT count(*) FILTER (WHERE status = 'measured'),
           count(*) FILTER (WHERE status = 'unsupported'),
           count(*) FILTER (WHERE status = 'failed')
    FROM farm.results WHERE task_id = task AND device_id = device;
END;

CREATE VIEW farm.task_progress AS
SELECT t.*, e.job_id, e.benchmark, e.version, e.kind, e.point_count AS points, stored.*,
       e.point_count - stored.measured - stored.unsupported - stored.failed AS missing
FROM farm.tasks t
JOIN farm.experiments e ON e.id = t.experiment_id,
LATERAL (SELECT coalesce(e.point_count - t.unsupported_points, measured) AS measured,
                coalesce(t.unsupported_points, unsupported) AS unsupported, failed
         FROM farm.stored_points(CASE WHEN t.state <> 'done' THEN t.id END, t.device_id)) stored;

-- Ends an attempt that is still open, and settles its task. An attempt that has already ended
-- changes nothing: this is the fence against an agent that comes back after its lease.
CREATE FUNCTION farm.end_attempt(attempt bigint, how text, why text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    max_failures CONSTANT integer := 3;
    max_interruptions CONSTANT integer := 10;
    task farm.task_progress;
BEGIN
    UPDATE farm.attempts SET ended_at = now(), outcome = how, error = why
    WHERE id = attempt AND ended_at IS NULL
    RETURNING task_id INTO task.id;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    PERFORM FROM farm.tasks WHERE id = task.id FOR NO KEY UPDATE;
    SELECT * INTO task FROM farm.task_progress WHERE id = task.id;

    -- A task that was cancelled, or given up, stays so. Otherwise what is stored decides, whatever
    -- the agent says.
    IF task.state = 'running' AND task.missing = 0 THEN
        task.state := CASE WHEN task.failed = 0 THEN 'done' ELSE 'failed' END;
        task.error := CASE WHEN task.failed > 0 THEN task.failed || ' of its points failed' END;
    ELSIF task.state = 'running' THEN
        task.failures := task.failures + (how IN ('finished', 'failed'))::integer;
        task.interruptions := task.interruptions + (how IN ('faulted', 'lost'))::integer;
        task.state := CASE WHEN how = 'overdue' OR task.failures >= max_failures
                             OR task.interruptions >= max_interruptions THEN 'failed'
                           ELSE 'queued' END;
        task.error := coalesce(why, 'its results were not accepted');
    END IF;

    UPDATE farm.tasks
    SET (state, failures, interruptions, error) =
            (task.state, task.failures, task.interruptions, task.error),
        unsupported_points = CASE WHEN task.state = 'done' THEN task.unsupported END,
        ended_at = CASE WHEN task.state <> 'queued' THEN coalesce(ended_at, now()) END
    WHERE id = task.id;
    IF task.state = 'queued' THEN
        NOTIFY gpufarm_work;
    END IF;
END $$;

-- The devices that a task in this queue is meant for. The first branch, for a queue that names its
-- device, is only the quick way.
CREATE FUNCTION farm.candidates(wanted text, wanted_kind text, j farm.jobs)
RETURNS SETOF farm.fleet_devices
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT d.* FROM farm.fleet_devices d
    WHERE j.spread = 'each' AND d.uuid = substr(wanted, length('device ') + 1) AND d.kind = wanted_kind
    UNION ALL
    SELECT d.* FROM farm.fleet_devices d, farm.queues_of(d) served
    WHERE j.spread <> 'each' AND served.queue = wanted AND d.kind = wanted_kind
      AND farm.selects(j.selector, d);
END;

-- Why a job's queued tasks wait, and until when any device could have taken them.
CREATE FUNCTION farm.waits(job bigint)
RETURNS TABLE (experiment_id bigint, queue text, reason text, able_until timestamptz)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT e.id, waiting.queue, verdict.*
    FROM farm.jobs j
    JOIN farm.experiments e ON e.job_id = j.id,
    LATERAL (SELECT DISTINCT t.queue FROM farm.tasks t
             WHERE t.experiment_id = e.id AND t.state = 'queued') waiting,
    LATERAL (SELECT coalesce(min('its turn has not come on ' || example || others)
                                 FILTER (WHERE obstacle IS NULL),
                             string_agg('the device on ' || example || others, '; ' ORDER BY obstacle),
                             'no device in the farm matches it any more'),
                    coalesce(max(latest), '-infinity')
             FROM (SELECT obstacle, max(able_until) AS latest,
                          min(concat(host, ' is ' || obstacle, ' (' || reason || ')')) AS example,
                          concat(', and likewise ' || nullif(count(*) - 1, 0) || ' more') AS others
                   FROM (SELECT d.host, d.reason, farm.obstacle_to(e.needs, d) AS obstacle,
                                CASE WHEN d.benchmarks @> e.needs THEN d.able_until END AS able_until
                         FROM farm.candidates(waiting.queue, e.kind, j) d) device
                   GROUP BY obstacle) alike) verdict
    WHERE j.id = job;
END;

CREATE FUNCTION farm.is_open(job bigint) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM farm.tasks t JOIN farm.experiments e ON e.id = t.experiment_id
               WHERE e.job_id = job AND t.ended_at IS NULL);

-- Ends the tasks that have not ended. Agents stop theirs at their next poll.
CREATE FUNCTION farm.close_job(job bigint, new_state text, why text) RETURNS bigint
LANGUAGE sql
BEGIN ATOMIC
    SELECT pg_notify('gpufarm_work', '');
    WITH closed AS (
        UPDATE farm.tasks t SET state = new_state, ended_at = now(), error = why
        FROM farm.experiments e
        WHERE e.id = t.experiment_id AND e.job_id = job AND t.ended_at IS NULL
        RETURNING t.id)
    SELECT count(*) FROM closed;
END;

-- Makes sure that a job ends: at its deadline, and where no device could take a task for as long
-- as its patience lasts. A task that only waits its turn is never given up. After an outage
-- every agent looks long gone, so `back_for` says how long the farm has been back, if not for long.
CREATE FUNCTION farm.review_job(j farm.jobs, back_for interval) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF now() >= j.opened_at + j.patience AND (back_for < j.patience) IS NOT TRUE THEN
        UPDATE farm.tasks t SET state = 'failed', ended_at = now(), error = 'gave up: ' || w.reason
        FROM farm.waits(j.id) w
        WHERE (t.experiment_id, t.queue) = (w.experiment_id, w.queue) AND t.state = 'queued'
          AND w.able_until <= now() - j.patience;
    END IF;
    IF now() >= j.opened_at + j.deadline AND farm.is_open(j.id) THEN
        PERFORM farm.close_job(j.id, 'failed', 'the job passed its deadline');
    END IF;
    IF farm.is_open(j.id) THEN
        UPDATE farm.jobs
        SET review_at = least(opened_at + deadline, now() + patience / 4, now() + interval '1 minute')
        WHERE id = j.id;
    ELSE
        UPDATE farm.jobs
        SET review_at = NULL, final_progress = (SELECT to_jsonb(p) FROM farm.job_progress p WHERE id = j.id)
        WHERE id = j.id;
    END IF;
END $$;

CREATE VIEW farm.job_progress AS
SELECT j.id, j.name,
       CASE WHEN progress.state = 'done' AND turnout.answered < j.expect THEN 'failed'
            ELSE progress.state END AS state,
       j.submitted_at AS submitted, progress.ended, owner.name AS owner, j.spread, j.targets,
       j.priority, j.opened_at + j.deadline AS deadline, j.expect, turnout.answered,
       progress.task_count, progress.points, progress.measured, progress.unsupported,
       progress.failed, progress.missing
FROM farm.jobs j
JOIN farm.tokens owner ON owner.id = j.token_id,
LATERAL (SELECT CASE WHEN bool_and(state = 'done') THEN 'done'
                     WHEN bool_and(ended_at IS NOT NULL) AND bool_or(state = 'cancelled')
                         THEN 'cancelled'
                     WHEN bool_and(ended_at IS NOT NULL) THEN 'failed'
                     WHEN bool_and(state = 'queued' AND measured + unsupported + failed = 0)
                         THEN 'queued'
                     ELSE 'running' END AS state,
                CASE WHEN bool_and(ended_at IS NOT NULL) THEN max(ended_at) END AS ended,
                count(*) AS task_count, sum(points) AS points, sum(measured)::bigint AS measured,
                sum(unsupported)::bigint AS unsupported, sum(failed)::bigint AS failed,
                sum(missing)::bigint AS missing
         FROM farm.task_progress WHERE job_id = j.id) progress,
-- By the experiment that the fewest devices finished. Hosts count only in a job with no GPU, or
-- they would make up for missing cards.
LATERAL (SELECT count(DISTINCT t.device_id) FILTER (WHERE t.state = 'done') AS answered
         FROM farm.experiments e JOIN farm.tasks t ON t.experiment_id = e.id
         WHERE e.job_id = j.id
         GROUP BY e.id ORDER BY e.kind <> 'gpu', answered LIMIT 1) turnout;
