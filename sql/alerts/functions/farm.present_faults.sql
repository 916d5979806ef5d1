-- All that is wrong now. The faults that share a key are one alert. One that may not open an alert still
-- keeps it open. An agent may be silent for `grace`, which is NULL while the farm itself is just back.
CREATE OR REPLACE FUNCTION farm.present_faults(grace interval)
RETURNS TABLE (key text, cause text, rollout text, device_id integer, host text, card text, is_critical boolean,
               size float8, action text, evidence text[], seen_at timestamptz, may_open boolean)
LANGUAGE sql STABLE AS $$
    -- Cards whose hosts' other cards all fail too, or did when their alert opened
    WITH of_hosts AS MATERIALIZED (
        SELECT unnest(array_agg(d.id)) AS id
        FROM farm.devices d LEFT JOIN farm.faults f ON (f.device_id, f.cause) = (d.id, 'failure') AND f.rollout IS NULL
        WHERE d.kind = 'gpu' AND d.agent_id IS NOT NULL
        GROUP BY d.agent_id HAVING count(*) > 1 AND count(*) = count(f.cause)
        UNION
        SELECT unnest(device_ids) FROM farm.alerts WHERE resolved_at IS NULL AND cause = 'host'
    )
    -- What the judge found
    SELECT CASE told.cause WHEN 'rollout' THEN concat_ws(' ', 'rollout', f.rollout, nullif(f.symptom, ''))
                           WHEN 'host' THEN concat_ws(' ', 'host', f.host)
                           ELSE concat_ws(' ', f.cause, f.device_id, f.host) END,
           told.cause, f.rollout, f.device_id, f.host, f.card, f.is_critical, f.size,
           CASE WHEN told.cause = 'host' THEN 'look at the host and its driver' ELSE f.action END,
           f.evidence, f.seen_at, true
    FROM farm.faults f
    JOIN farm.devices d ON d.id = f.device_id
    LEFT JOIN farm.agents a ON a.id = d.agent_id,
    LATERAL (SELECT in_fleet, measured_at, farm.successor_of(c) FROM farm.card_places c WHERE id = d.id LIMIT 1) c,
    LATERAL (SELECT CASE WHEN f.rollout IS NOT NULL THEN 'rollout'
                         WHEN f.cause = 'failure' AND f.device_id IN (TABLE of_hosts) THEN 'host'
                         ELSE f.cause END AS cause) told
    -- A card goes with its agent's key, unless a hook has reported on it since.
    WHERE c.successor_of IS NULL AND (c.in_fleet OR a.id IS NULL OR c.measured_at > a.revoked_at)

    UNION ALL -- Cards that their hosts have lost
    SELECT CASE WHEN has_lost_all THEN 'absent from ' || d.host ELSE concat_ws(' ', 'absent', d.id, d.host) END,
           'absent', NULL, d.id, d.host, farm.card_name(d.host, d.gpu_index, d.uuid), true, 0,
           CASE WHEN has_lost_all THEN 'see that the driver is loaded, and restart the host'
                ELSE 'restart the host, and reseat the card if it stays away' END,
           ARRAY['absent: its host no longer sees it'], NULL,
           d.drained_since IS NULL AND NOT a.in_allocation AND d.missing_since > now() - interval '7 days'
    FROM farm.fleet_devices d
    JOIN farm.agents a ON a.id = d.agent_id,
    LATERAL (SELECT count(*) > 1 AND count(*) = count(missing_since) AS has_lost_all
             FROM farm.devices WHERE agent_id = d.agent_id AND kind = 'gpu') host
    WHERE d.kind = 'gpu' AND d.missing_since IS NOT NULL

    UNION ALL -- Hosts that have fallen silent
    SELECT a.key, split_part(a.key, ' ', 1), NULL, d.id, a.host, a.host, true, 0,
           CASE WHEN starts_with(a.key, 'outage') THEN 'check the power and the network of these hosts'
                ELSE 'see that the host is up, and start its agent' END,
           ARRAY['its agent has fallen silent'], NULL,
           coalesce(a.since BETWEEN now() - interval '7 days' AND now() - grace AND d.drained_since IS NULL, false)
    FROM farm.silent_agents() a JOIN farm.devices d ON d.agent_id = a.id AND d.kind = 'gpu'

    UNION ALL -- Schedules that skip their turns, or whose jobs measure nothing
    SELECT 'schedule ' || s.id, 'schedule', NULL, NULL, NULL, 'the schedule ' || s.name, false, 0,
           'see `gpufarm schedule list`' || coalesce(' and `gpufarm job ' || s.last_job_id || '`', ''),
           ARRAY['it has stopped measuring: ' || coalesce(s.note, format('job %s has no figure', s.last_job_id))],
           NULL,
           CASE WHEN s.skipped > 0
                THEN NOT coalesce(job.is_running, false) AND NOT EXISTS (
                    SELECT FROM farm.runs WHERE job_id = s.last_job_id AND time > now() - s.period)
                ELSE job.has_run_out END
    FROM farm.schedules s,
    LATERAL (SELECT bool_or(t.state = 'running') AS is_running,
                    bool_and(t.ended_at IS NOT NULL AND t.state <> 'cancelled') AS has_run_out
             FROM farm.experiments e JOIN farm.tasks t ON t.experiment_id = e.id WHERE e.job_id = s.last_job_id) job
    WHERE s.skipped > 0 OR (s.last_job_id IS NOT NULL AND NOT EXISTS (
        SELECT FROM farm.experiments e
        JOIN farm.tasks t ON t.experiment_id = e.id
        JOIN farm.task_outcomes o ON o.task_id = t.id
        WHERE e.job_id = s.last_job_id AND o.outcomes ~ 'm'));
$$;
