-- For those who read the record from outside.

-- Lets a role read every view in `public`, and nothing else. Roles belong to the whole server, and
-- its administrator makes them, so the coordinator needs no CREATEROLE.
CREATE PROCEDURE farm.admit_reader(reader name)
LANGUAGE plpgsql AS $$
DECLARE
    view_name name;
BEGIN
    FOR view_name IN SELECT viewname FROM pg_views
                     WHERE schemaname = 'public' AND pg_has_role(viewowner, 'USAGE') LOOP
        EXECUTE format('GRANT SELECT ON public.%I TO %I', view_name, reader);
    END LOOP;
END $$;

-- Ids are drawn before their transactions commit, so figure 7 can appear after figure 8, and whoever
-- asks for "all after 8" never sees it. So a writer first shows the last id drawn so far, as the key
-- of a shared lock above 2^62. That makes nobody wait.
CREATE FUNCTION farm.announce_figures() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('farm.announced', true) IS DISTINCT FROM 'on' THEN
        PERFORM set_config('farm.announced', 'on', true),
                pg_advisory_xact_lock_shared(
                    (1::bigint << 62) + coalesce(pg_sequence_last_value('farm.figures_id_seq'), 0));
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER announce BEFORE INSERT ON farm.figures
FOR EACH STATEMENT EXECUTE FUNCTION farm.announce_figures();

-- An id up to which no figure is still to come. It holds for queries that start after this one.
CREATE FUNCTION public.settled_id() RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- Before the locks: whoever has drawn an id by now has also announced it.
    drawn CONSTANT bigint := coalesce(pg_sequence_last_value('farm.figures_id_seq'), 0);
BEGIN
    RETURN least(drawn, (
        SELECT min((classid::bigint - (1 << 30)) << 32 | objid::bigint) FROM pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1 AND classid::bigint >> 30 = 1
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())));
END $$;
