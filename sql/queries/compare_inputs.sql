-- Opens the cursor `inputs`, with a row for each series, group and device: the values of its latest
-- runs and the circumstances of the last, or else why it has none. If it has failed since that run,
-- it has both.
-- $1 filter, $2 grouping, $3 its parameter or NULL, $4 whether the shipped examples count,
-- $5 how many runs count as the latest, or NULL for all
DECLARE inputs NO SCROLL CURSOR FOR
WITH ranked AS (
    SELECT *, row_number() OVER turns AS age, first_value(time) OVER turns AS last_time
    FROM farm.grouped_observations($1, $2, $3, $4)
    WHERE "group" IS NOT NULL
    WINDOW turns AS (PARTITION BY point_id, metric, unit, better, model, "group", device
                     ORDER BY status = 'measured' DESC, time DESC ROWS UNBOUNDED PRECEDING)
), latest AS (
    SELECT benchmark, version, params, metric, unit, better, model, scope, "group", device, point_id,
           jsonb_agg(value) FILTER (WHERE status = 'measured') AS "values",
           min(least(low, value)) FILTER (WHERE status = 'measured') AS lowest,
           max(greatest(high, value)) FILTER (WHERE status = 'measured') AS highest,
           jsonb_path_query_array(jsonb_agg(flags), '$[*][*]') AS flags,
           coalesce(min(status) FILTER (WHERE status = 'failed'),
                    min(status) FILTER (WHERE age = 1)) AS status,
           min(reason) FILTER (WHERE age = 1) AS reason,
           min(run_id) FILTER (WHERE age = 1) AS run_id,
           min(time) FILTER (WHERE age = 1) AS time,
           min(flags) FILTER (WHERE age = 1) AS last_flags
    FROM ranked
    WHERE age = 1 OR (status = 'measured' AND ($5::integer IS NULL OR age <= $5))
       OR (status = 'failed' AND time > last_time)
    GROUP BY benchmark, version, params, metric, unit, better, model, scope, "group", device, point_id
)
SELECT l.benchmark, l.version, l.params, l.metric, l.unit, l.better, l.model, l.scope, l."group",
       l.device, l."values", l.lowest, l.highest, l.flags, l.status, l.reason,
       farm.circumstances(r, x, l.last_flags) AS circumstances
FROM latest l
JOIN farm.runs r ON r.id = l.run_id
LEFT JOIN LATERAL (SELECT results FROM farm.results
                   WHERE (run_id, time, point_id) = (l.run_id, l.time, l.point_id)
                   OFFSET 0) result(x) ON true -- a look-up by key
ORDER BY l.benchmark, l.metric, l.unit, l.params, l.model, l.version, l."group", l.device;
