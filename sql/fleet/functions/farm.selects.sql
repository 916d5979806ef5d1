-- Whether a job's targets take in a device. spec/selector.c has the same rule for local runs.
CREATE OR REPLACE FUNCTION farm.selects(selector jsonb, d farm.fleet_devices) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT selector = '{}' OR (
        farm.matches(d.kind, selector -> 'kind')
        AND farm.matches(d.model, selector -> 'model')
        AND farm.matches(d.arch, selector -> 'arch')
        AND farm.matches(d.host, selector -> 'host')
        AND farm.matches(d.uuid, selector -> 'device')
        AND farm.matches(d.host || ':' || (d.properties ->> 'pci'), selector -> 'slot')
        AND d.labels @> coalesce(selector -> 'labels', '{}'));
$$;
