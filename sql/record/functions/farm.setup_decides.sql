-- Whether a filter and these dimensions treat all the runs of one device and setup alike, but for time.
CREATE OR REPLACE FUNCTION farm.setup_decides(filter jsonb, dimensions jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT (filter || dimensions)
        - '{device, model, arch, host, driver, toolkit, vbios, label, benchmark, version, metric, param, since, until}'::text[]
        = '{}';
$$;
