-- Drops all that was measured before `boundary`, which is the start of a month, and counts it. Tasks keep
-- their outcomes, so jobs keep their counts, and a report that comes again stores nothing.
CREATE OR REPLACE FUNCTION farm.drop_months(boundary timestamptz, dry_run boolean, OUT months integer,
                                            OUT runs integer, OUT figures bigint, OUT samples bigint)
-- Autovacuum gives way after a second.
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    names text[];
    name text;
    touched bigint[]; -- the runs that lose anything
    emptied bigint[];
BEGIN
    IF NOT dry_run THEN
        -- Imports hold the first, shared, while they store. The second keeps new months from being added.
        PERFORM pg_advisory_xact_lock(hashtext('gpufarm months'));
        LOCK ONLY farm.blocks, ONLY farm.samples IN SHARE UPDATE EXCLUSIVE MODE;
    END IF;
    names := farm.months_before(boundary);
    IF NOT dry_run THEN
        FOREACH name IN ARRAY names LOOP
            EXECUTE format('LOCK farm.%I IN SHARE ROW EXCLUSIVE MODE', 'blocks_' || name);
        END LOOP;
    END IF;
    touched := ARRAY(SELECT id FROM farm.runs r LEFT JOIN farm.contents c ON c.run_id = r.id
                     WHERE coalesce(c.first_time, r.time) < boundary);
    IF NOT dry_run THEN
        -- A report that adds to a run has locked it, so what follows sees all of that report or none.
        PERFORM FROM farm.runs WHERE id = ANY (touched) ORDER BY id FOR UPDATE;
    END IF;
    emptied := ARRAY(SELECT id FROM unnest(touched) AS id LEFT JOIN farm.contents ON run_id = id
                     WHERE (last_time >= boundary) IS NOT TRUE);

    runs := cardinality(emptied);
    months := count(*) FROM (SELECT unnest(names) UNION
                             SELECT to_char(time, 'YYYY_MM') FROM farm.gaps WHERE time < boundary) each_month;
    SELECT coalesce(sum(length(results)), 0) INTO figures FROM farm.blocks WHERE last_time < boundary;
    SELECT coalesce(sum(sample_count), 0) INTO samples FROM farm.samples WHERE last_time < boundary;
    IF dry_run THEN
        RETURN;
    END IF;

    DELETE FROM farm.code WHERE last_month < boundary;
    DELETE FROM farm.gaps WHERE run_id = ANY (touched) AND time < boundary;
    DELETE FROM farm.contents WHERE run_id = ANY (emptied);
    DELETE FROM farm.runs WHERE id = ANY (emptied);
    PERFORM farm.trim_contents(run_id, boundary) FROM farm.contents WHERE run_id = ANY (touched);
    PERFORM farm.drop_partitions(names);
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RAISE object_in_use USING MESSAGE =
        'no month was dropped, since a query, an import or a backup is using the figures; try again when it has ended';
END $$;
