-- Why a job's queued tasks wait, and until when any device could have taken them.
CREATE OR REPLACE FUNCTION farm.waits(job bigint)
RETURNS TABLE (experiment_id bigint, queue text, reason text, able_until timestamptz)
LANGUAGE sql STABLE AS $$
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
                   FROM (SELECT d.host, d.reason,
                                coalesce(d.obstacle, farm.unmet_need(e.needs, d), cards.obstacle) AS obstacle,
                                CASE WHEN d.benchmarks @> e.needs THEN least(d.able_until, cards.able_until) END
                                    AS able_until
                         FROM farm.candidates(waiting.queue, e.kind, j) d
                         LEFT JOIN LATERAL (
                             SELECT farm.obstacle_on_cards(d.agent_id) AS obstacle, able_until
                             FROM farm.fleet_devices
                             WHERE e.all_cards AND agent_id = d.agent_id AND kind = 'gpu' AND missing_since IS NULL
                             ORDER BY able_until LIMIT 1) cards ON true) device
                   GROUP BY obstacle) alike) verdict
    WHERE j.id = job;
$$;
