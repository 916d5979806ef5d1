-- The same for two runs only if their models, and some dimensions, have the same values. `dimensions`
-- has each under its name, with the name of a tag or label, or with null for all of those.
-- A dimension that is missing here is slow, and not wrong.
CREATE OR REPLACE FUNCTION farm.group_of(r farm.runs, dimensions jsonb) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$
    SELECT hash_array_extended(ARRAY[
        r.model,
        CASE WHEN dimensions ? 'device' THEN r.device_id::text END,
        CASE WHEN dimensions ? 'job' THEN r.job_id::text END,
        CASE WHEN dimensions ? 'arch' THEN r.arch END,
        CASE WHEN dimensions ? 'host' THEN r.host END,
        CASE WHEN dimensions ? 'slot' THEN r.host || ':' || (r.properties ->> 'pci') END,
        CASE WHEN dimensions ? 'driver' THEN r.driver END,
        CASE WHEN dimensions ? 'toolkit' THEN r.toolkit END,
        CASE WHEN dimensions ? 'vbios' THEN r.properties ->> 'vbios' END,
        CASE WHEN dimensions -> 'tag' = 'null' THEN r.tags::text ELSE r.tags ->> (dimensions ->> 'tag') END,
        CASE WHEN dimensions -> 'label' = 'null' THEN r.labels::text ELSE r.labels ->> (dimensions ->> 'label') END,
        CASE WHEN dimensions - '{model, device, job, arch, host, slot, driver, toolkit, vbios, tag, label}'::text[] <> '{}'
             THEN r.id::text END], 0);
$$;
