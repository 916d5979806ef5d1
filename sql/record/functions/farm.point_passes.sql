CREATE OR REPLACE FUNCTION farm.point_passes(benchmark text, version text, params jsonb, filter jsonb)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT farm.matches(benchmark, filter -> 'benchmark') AND farm.matches(version, filter -> 'version')
       AND (filter -> 'param' IS NULL OR farm.has_params(params, filter -> 'param'));
$$;
