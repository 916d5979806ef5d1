-- Spreads the figures and their samples over Citus's workers, by device. See docs/operations.md.
CREATE OR REPLACE PROCEDURE farm.distribute()
LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
    definition text;
    big_table regclass;
    reader name;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') THEN
        RAISE 'this database lacks the extension citus';
    END IF;
    IF NOT EXISTS (SELECT FROM citus_get_active_worker_nodes()) THEN
        RAISE 'this database has no Citus workers; add them with citus_add_node()';
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('gpufarm migrations'));
    IF farm.is_distributed() THEN
        RETURN;
    END IF;
    SET LOCAL citus.multi_shard_modify_mode = sequential;

    -- Citus sends a function to the workers when it is defined.
    FOR definition IN SELECT pg_get_functiondef(p.oid)
                      FROM pg_proc p JOIN farm.definitions ON name = pronamespace::regnamespace || '.' || proname
                      ORDER BY p.oid LOOP
        EXECUTE definition;
    END LOOP;
    FOREACH big_table IN ARRAY '{farm.blocks, farm.samples}'::regclass[] LOOP
        -- Citus allows no trigger there. Whoever adds figures also writes to a table that has one.
        EXECUTE format('DROP TRIGGER IF EXISTS refuse_old_coordinator ON %s', big_table);
        PERFORM create_distributed_table(big_table, 'device_id');
        PERFORM truncate_local_data_after_distributing_table(big_table);
    END LOOP;
    CALL farm.adapt_to_citus();
    FOR reader IN SELECT DISTINCT pg_get_userbyid(grantee) FROM pg_class, aclexplode(relacl)
                  WHERE oid = 'public.measurements'::regclass AND grantee NOT IN (relowner, 0) LOOP
        CALL farm.admit_to_workers(reader);
    END LOOP;
END $$;
