-- The farm.filtered_ functions each apply a part of the object that coordinator/db/filter_json.c
-- builds. The planner inlines them, so a filter that is absent costs nothing.
CREATE OR REPLACE FUNCTION farm.filtered_runs(filter jsonb) RETURNS SETOF farm.runs
LANGUAGE sql STABLE AS $$
    SELECT r.* FROM farm.runs r
    WHERE (filter -> 'job' IS NULL OR r.job_id = ANY ((filter ->> 'job')::bigint[]))
      AND (filter -> 'device' IS NULL OR r.device_id IN (
              SELECT id FROM farm.devices WHERE farm.matches(uuid, filter -> 'device')))
      AND farm.matches(r.model, filter -> 'model')
      AND farm.matches(r.arch, filter -> 'arch')
      AND farm.matches(r.host, filter -> 'host')
      AND farm.matches(r.host || ':' || (r.properties ->> 'pci'), filter -> 'slot')
      AND farm.matches(r.driver, filter -> 'driver')
      AND farm.matches(r.toolkit, filter -> 'toolkit')
      AND farm.matches(r.properties ->> 'vbios', filter -> 'vbios')
      AND (filter -> 'tag' IS NULL OR NOT EXISTS (SELECT FROM farm.unmet_marks(r.tags, filter -> 'tag')))
      AND (filter -> 'label' IS NULL OR NOT EXISTS (SELECT FROM farm.unmet_marks(r.labels, filter -> 'label')));
$$;
