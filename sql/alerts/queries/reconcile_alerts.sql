-- Opens, changes and resolves alerts, so that there is one for each fault. Only the judge runs it.
-- $1 the seconds that an agent may be silent, or NULL while the farm is just back
WITH faults AS MATERIALIZED (
    SELECT *, row_number() OVER (PARTITION BY key ORDER BY is_critical DESC, size DESC, seen_at NULLS LAST, card) AS rank
    FROM farm.present_faults(make_interval(secs => $1))
), groups AS (
    SELECT key, array_remove(array_agg(DISTINCT device_id), NULL) AS device_ids, count(DISTINCT device_id) AS cards,
           count(DISTINCT host) AS hosts, (array_agg(DISTINCT host))[:20] AS first_hosts, bool_or(may_open) AS may_open,
           CASE WHEN count(seen_at) = count(*) THEN max(seen_at) END AS seen_at,
           array_agg(card || ': ' || evidence[1] ORDER BY rank) FILTER (WHERE rank <= 20) AS worst_cards
    FROM faults GROUP BY key
), wanted AS MATERIALIZED (
    SELECT g.key, f.cause, g.device_ids, g.seen_at, g.may_open,
           CASE WHEN f.is_critical THEN 'critical' ELSE 'warning' END AS severity,
           CASE WHEN g.cards = 1 AND NOT is_silence AND f.cause <> 'host' THEN f.device_id END AS device_id,
           CASE WHEN g.hosts = 1 THEN f.host END AS host,
           CASE WHEN is_shared AND f.cause = 'rollout'
                    THEN format('%s cards on %s host%s are worse since %s; the worst is %s', g.cards, g.hosts,
                                CASE WHEN g.hosts <> 1 THEN 's' END, f.rollout, g.worst_cards[1])
                WHEN is_silence AND g.hosts > 1
                    THEN format('%s hosts have fallen silent together, among them %s', g.hosts, f.host)
                WHEN is_shared AND f.cause = 'host'
                    THEN format('%s: %s cards fail; the first is %s', f.host, g.cards, g.worst_cards[1])
                WHEN is_shared THEN format('%s: all its %s cards are absent', f.host, g.cards)
                ELSE g.worst_cards[1] END AS summary,
           CASE WHEN is_shared AND f.cause = 'rollout' THEN format('roll back %s', f.rollout)
                WHEN f.cause = 'rollout' THEN format('try it without %s; if that does not help, %s', f.rollout, f.action)
                ELSE f.action END AS action,
           CASE WHEN is_silence AND g.hosts > 1
                    THEN ARRAY(SELECT name || ': ' || f.evidence[1] FROM unnest(g.first_hosts) name)
                WHEN is_shared THEN g.worst_cards
                ELSE f.evidence END AS evidence
    FROM groups g JOIN faults f ON f.key = g.key AND f.rank = 1,
    LATERAL (SELECT f.cause IN ('offline', 'outage')) AS silence (is_silence),
    LATERAL (SELECT g.cards > 1 AND NOT is_silence) AS shared (is_shared)
), resolved AS (
    UPDATE farm.alerts SET state = 'resolved', resolved_at = now()
    WHERE resolved_at IS NULL AND key NOT IN (SELECT key FROM wanted)
), changed AS (
    UPDATE farm.alerts a
    SET (severity, device_id, host, device_ids, summary, action, evidence, seen_at) =
        (w.severity, w.device_id, w.host, w.device_ids, w.summary, w.action, w.evidence, w.seen_at),
        -- Whoever acknowledged it did not know of anything worse.
        state = CASE WHEN a.ack_until <= now() OR (a.severity, w.severity) = ('warning', 'critical')
                       OR (a.severity = w.severity AND a.action <> w.action) THEN 'open' ELSE a.state END
    FROM wanted w
    WHERE a.key = w.key AND a.resolved_at IS NULL
      AND ((a.state = 'acked' AND a.ack_until <= now())
           OR (a.severity, a.host, a.device_ids, a.summary, a.action, a.evidence, a.seen_at) IS DISTINCT FROM
              (w.severity, w.host, w.device_ids, w.summary, w.action, w.evidence, w.seen_at))
)
INSERT INTO farm.alerts (key, cause, severity, device_id, host, device_ids, summary, action, evidence, first_seen, seen_at)
SELECT key, cause, severity, device_id, host, device_ids, summary, action, evidence, least(seen_at, now()), seen_at
FROM wanted w
WHERE may_open AND NOT EXISTS (SELECT FROM farm.alerts WHERE key = w.key AND resolved_at IS NULL)
ORDER BY host, device_id;
