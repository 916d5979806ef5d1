-- The agents that went without a goodbye, each with the key of its alert. Three hosts or more that fall silent
-- together, as when a rack loses power, share one. A host stays with the alert that it has until it is back.
CREATE OR REPLACE FUNCTION farm.silent_agents()
RETURNS TABLE (id integer, host text, since timestamptz, key text)
LANGUAGE sql STABLE AS $$
    WITH silent AS MATERIALIZED (
        SELECT a.id, a.host, a.online_until AS since, cards.are_drained,
               (SELECT min(key) FROM farm.alerts
                WHERE resolved_at IS NULL AND cause IN ('offline', 'outage') AND device_ids && cards.ids) AS key
        FROM farm.agents a,
        LATERAL (SELECT array_agg(id) AS ids, bool_and(drained_since IS NOT NULL) AS are_drained
                 FROM farm.devices WHERE agent_id = a.id AND kind = 'gpu') cards
        WHERE a.online_until <= now() AND a.online_until IS DISTINCT FROM a.left_at
          AND farm.key_standing(a.revoked_at) <> 'revoked' AND cards.ids IS NOT NULL
    ), untold AS (
        SELECT *, coalesce(since > lag(since) OVER (ORDER BY since) + interval '1 minute', true) AS begins_wave
        FROM silent WHERE key IS NULL AND NOT are_drained
    ), waves AS MATERIALIZED (
        SELECT id, host, max(since) FILTER (WHERE begins_wave) OVER (ORDER BY since) AS began FROM untold
    ), outages AS (
        SELECT began FROM waves GROUP BY began HAVING count(DISTINCT host) >= 3
    )
    SELECT s.id, s.host, s.since, coalesce(s.key, 'outage ' || extract(epoch FROM o.began), 'offline ' || s.host)
    FROM silent s LEFT JOIN (waves JOIN outages o USING (began)) USING (id);
$$;
