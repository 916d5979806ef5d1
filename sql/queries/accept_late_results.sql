-- A task that was given up, or put back, is done after all once its results are whole.
-- $1 attempt id
UPDATE farm.tasks t
SET state = 'done', ended_at = now(), error = NULL, device_id = a.device_id,
    unsupported_points = stored.unsupported
FROM farm.attempts a, farm.experiments e, farm.stored_points(a.task_id, a.device_id) stored
WHERE a.id = $1 AND t.id = a.task_id AND e.id = t.experiment_id
  AND t.state IN ('queued', 'failed') AND stored.measured + stored.unsupported = e.point_count;
