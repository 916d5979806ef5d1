-- Newest first. $1 filter, of which only the tags count, $2 an object with any of the arrays `name`,
-- `owner` and `state`, $3 the last id of the page before, or NULL, $4 page size
SELECT progress.*
FROM (SELECT * FROM farm.jobs
      WHERE ($1::jsonb -> 'tag' IS NULL OR NOT EXISTS (SELECT FROM farm.unmet_marks(tags, $1 -> 'tag')))
        AND farm.matches(name, $2::jsonb -> 'name')
        AND token_id = ANY (ARRAY(SELECT t.id FROM farm.tokens t WHERE farm.matches(t.name, $2 -> 'owner')))
        -- Only spares the work below, for a job whose state is settled.
        AND (review_at IS NOT NULL OR farm.matches(final_progress ->> 'state', $2 -> 'state'))
        AND ($3::bigint IS NULL OR id < $3)
      ORDER BY id DESC) j,
LATERAL (SELECT * FROM jsonb_populate_record(NULL::farm.job_progress, j.final_progress)
         WHERE j.review_at IS NULL
         UNION ALL
         SELECT * FROM farm.job_progress WHERE id = j.id AND j.review_at IS NOT NULL) progress
WHERE farm.matches(progress.state, $2 -> 'state')
ORDER BY j.id DESC LIMIT $4;
