-- For /metrics.
WITH cards AS MATERIALIZED (
    SELECT jsonb_build_object('device', c.uuid, 'host', c.host, 'index', c.index::text, 'model', c.model) AS labels,
           coalesce(j.status, 'unknown') AS status, c.measured_at
    FROM farm.cards c
    JOIN farm.devices d USING (id)
    LEFT JOIN farm.agents a ON a.id = d.agent_id
    LEFT JOIN farm.judgements j ON j.device_id = c.id
    -- One that only imports bring is let go after a month without any.
    WHERE c.in_fleet OR (c.measured_at > greatest(a.revoked_at, now() - interval '30 days') AND j.status IS NOT NULL
                         AND c.replaced_by IS NULL)
), gauges (family, labels, value) AS (
    SELECT 'card_status', labels || jsonb_build_object('status', status), 1 FROM cards
    UNION ALL
    SELECT 'card_last_result_timestamp_seconds', labels, extract(epoch FROM measured_at)::bigint
    FROM cards WHERE measured_at IS NOT NULL
    UNION ALL
    SELECT 'alert', jsonb_build_object('id', id::text, 'cause', cause, 'severity', severity, 'state', state,
                                       'device', device, 'host', host, 'index', index::text), 1
    FROM public.alerts WHERE resolved IS NULL
    UNION ALL
    SELECT 'alerts', jsonb_build_object('severity', severity, 'state', state), count(id)
    FROM unnest('{warning,critical}'::text[]) AS severity
    CROSS JOIN unnest('{open,acked}'::text[]) AS state
    LEFT JOIN (SELECT * FROM farm.alerts WHERE resolved_at IS NULL) a USING (severity, state)
    GROUP BY severity, state
    UNION ALL
    SELECT 'judging_delay_seconds', '{}', coalesce(extract(epoch FROM now() - min(at)), 0)::bigint
    FROM (SELECT at FROM farm.unjudged ORDER BY id LIMIT 1) oldest
    UNION ALL
    SELECT 'notifications_waiting', '{}', count(*) FROM farm.notifications
)
SELECT family, jsonb_strip_nulls(labels) AS labels, value FROM gauges;
