-- Why a device's agent cannot do an experiment with these needs, or NULL. It stays so until the agent restarts.
CREATE OR REPLACE FUNCTION farm.unmet_need(needs jsonb, d farm.fleet_devices) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN d.benchmarks @> needs THEN NULL
        WHEN needs ? 'kernel' AND NOT d.benchmarks ? 'kernel'
            THEN 'closed to users'' kernels, which take --allow-kernels, NVRTC and Landlock'
        WHEN needs ? 'program' AND NOT d.benchmarks ? 'program'
            THEN 'closed to users'' programs, which take --allow-programs and Landlock'
        ELSE (SELECT CASE WHEN key NOT LIKE 'tool.%' THEN format('without version %s of %s', value, key)
                          WHEN d.benchmarks ? key THEN format('set to run %s with other cards or parameters', key)
                          ELSE format('without %s, which takes --tool', key) END
              FROM jsonb_each_text(needs)) END;
$$;
