-- For /metrics. A state that nothing is in still has its row.
WITH gauges AS (
    SELECT 'devices' AS family, kind, state, count(d.state) AS value
    FROM unnest('{gpu,host}'::text[]) AS kind
    CROSS JOIN unnest('{idle,busy,drained,offline,missing,occupied,quarantined}'::text[]) AS state
    LEFT JOIN (SELECT kind, farm.device_state(d) AS state FROM farm.fleet_devices d) d USING (kind, state)
    GROUP BY kind, state
    UNION ALL
    SELECT 'agents', NULL, state, count(a.state)
    FROM unnest('{online,offline}'::text[]) AS state
    LEFT JOIN (SELECT CASE WHEN online_until > now() THEN 'online' ELSE 'offline' END AS state
               FROM farm.agents WHERE farm.key_standing(revoked_at) <> 'revoked') a USING (state)
    GROUP BY state
    UNION ALL
    SELECT 'tasks', NULL, 'queued', count(*) FROM farm.tasks WHERE state = 'queued'
    UNION ALL
    SELECT 'tasks', NULL, 'running', count(*) FROM farm.attempts WHERE ended_at IS NULL
    UNION ALL
    SELECT 'schedules_skipping', NULL, NULL, count(*) FROM farm.schedules WHERE skipped > 0
    UNION ALL
    SELECT 'longest_wait_seconds', NULL, NULL,
           coalesce(extract(epoch FROM now() - min(j.opened_at)), 0)::bigint
    FROM farm.jobs j
    WHERE j.review_at IS NOT NULL AND EXISTS (
        SELECT FROM farm.experiments e JOIN farm.tasks t ON t.experiment_id = e.id
        WHERE e.job_id = j.id AND t.state = 'queued')
)
SELECT family, jsonb_strip_nulls(jsonb_build_object('kind', kind, 'state', state)) AS labels, value
FROM gauges ORDER BY family, kind, state;
