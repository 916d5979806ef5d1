-- Takes the judge's findings in place of the last ones. A device that was forgotten meanwhile has no rows
-- left in farm.unjudged. $1 array of objects, as judgement_to_json() writes them
WITH given AS MATERIALIZED (
    SELECT * FROM jsonb_to_recordset($1) AS given(device_id integer, unjudged bigint[], status text, faults jsonb)
), done AS (
    DELETE FROM farm.unjudged WHERE id = ANY (ARRAY(SELECT unnest(unjudged) FROM given)) RETURNING device_id
), judged AS (
    INSERT INTO farm.judgements (device_id, status)
    SELECT device_id, status FROM given WHERE device_id IN (TABLE done)
    ON CONFLICT (device_id) DO UPDATE SET status = excluded.status
    RETURNING device_id
), found AS (
    SELECT device_id, fault.*
    FROM judged JOIN given USING (device_id),
    jsonb_to_recordset(faults) AS fault(cause text, is_critical boolean, may_open boolean, size float8, action text,
                                        rollout text, results integer, evidence text[])
), mended AS (
    DELETE FROM farm.faults
    WHERE device_id IN (TABLE judged) AND (device_id, cause) NOT IN (SELECT device_id, cause FROM found)
)
INSERT INTO farm.faults (device_id, cause, host, card, is_critical, size, action, evidence, rollout, symptom,
                         results, seen_at)
SELECT f.device_id, f.cause, c.host, farm.card_name(c.host, c.index, c.uuid), f.is_critical, f.size, f.action,
       ARRAY(SELECT left(line, 500) FROM unnest(f.evidence) line),
       coalesce(f.rollout, blamed.rollout), blamed.symptom, f.results, c.measured_at
FROM found f
CROSS JOIN LATERAL (SELECT * FROM farm.card_places WHERE id = f.device_id LIMIT 1) c
LEFT JOIN farm.faults known USING (device_id, cause)
-- `changes` cannot tell what came with a failure, nor with a loss in a series that is too short for it.
LEFT JOIN LATERAL (
    SELECT known.rollout, known.symptom WHERE known.symptom IS NOT NULL
    UNION ALL
    SELECT 'driver ' || driver, CASE WHEN f.cause = 'failure' THEN md5(f.evidence[1]) ELSE '' END
    FROM farm.new_driver(f.device_id) driver
    WHERE known.cause IS NULL AND driver IS NOT NULL
      AND (f.cause = 'failure'
           OR (f.cause = 'slow' AND f.results = 0
               AND (SELECT status FROM farm.judgements WHERE device_id = f.device_id) = 'pass'))) blamed ON true
WHERE f.may_open OR known.cause IS NOT NULL
ON CONFLICT (device_id, cause) DO UPDATE
SET (host, card, is_critical, size, action, evidence, rollout, results, seen_at) =
    (excluded.host, excluded.card, excluded.is_critical, excluded.size, excluded.action, excluded.evidence,
     excluded.rollout, excluded.results, excluded.seen_at);
