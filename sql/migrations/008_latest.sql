-- Where each device stands now. Most questions are about that, and these two tables answer them at a
-- cost that does not grow with history. They hold nothing of their own: farm.rebuild_latest() says
-- what they should hold, and store_results.sql takes a short cut to the same in the usual case.

CREATE FUNCTION farm.latest_runs() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 5;

-- The newest figure that counts, of each series and subject.
CREATE TABLE farm.latest (
    series_id integer NOT NULL,
    subject_id integer NOT NULL,
    run_id bigint NOT NULL,
    time timestamptz NOT NULL,
    value double precision NOT NULL,
    flags text[] NOT NULL,
    circumstances bytea NOT NULL,
    figures bytea NOT NULL, -- it and those before it, up to farm.latest_runs()
    PRIMARY KEY (series_id, subject_id)
) WITH (fillfactor = 70); -- room for a row's next version beside it, which spares the index

-- The newest result of each kind that gave no such figure.
CREATE TABLE farm.latest_gaps (
    point_id integer NOT NULL,
    subject_id integer NOT NULL,
    status text NOT NULL CHECK (status IN ('unsupported', 'failed', 'tenant')),
    time timestamptz NOT NULL,
    reason text,
    PRIMARY KEY (point_id, subject_id, status)
);

CREATE FUNCTION farm.rebuild_latest(subject integer, points integer[]) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off
    SET plan_cache_mode = force_generic_plan SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    device integer;
BEGIN
    SELECT device_id INTO device FROM farm.subjects WHERE id = subject FOR NO KEY UPDATE;
    DELETE FROM farm.latest
    WHERE series_id = ANY (ARRAY(SELECT id FROM farm.series WHERE point_id = ANY (points)))
      AND subject_id = subject;
    DELETE FROM farm.latest_gaps WHERE point_id = ANY (points) AND subject_id = subject;

    INSERT INTO farm.latest
    SELECT s.id, subject, f.run_id, f.time, f.value, f.flags,
           farm.pack_circumstances(f.setup_id, f.host, x.sm_clock_mhz, x.memory_clock_mhz,
                                   x.temperature_c, x.throttle_reasons, f.flags),
           f.figures
    FROM farm.series s
    CROSS JOIN LATERAL (
        SELECT *, string_agg(farm.pack_figure(value, low, high, flags, recorded), '') OVER (
                      ORDER BY time DESC ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS figures
        FROM (SELECT f.*, r.*
              FROM farm.figures f,
              LATERAL (SELECT setup_id, host, recorded FROM farm.runs
                       WHERE id = f.run_id AND subject_id = subject AND excluded IS NULL OFFSET 0) r
              WHERE (f.series_id, f.device_id) = (s.id, device) AND 'tenant' <> ALL (f.flags)
              ORDER BY f.time DESC LIMIT farm.latest_runs()) newest
        ORDER BY time DESC LIMIT 1) f
    LEFT JOIN LATERAL (SELECT * FROM farm.results
                       WHERE (run_id, time, point_id) = (f.run_id, f.time, s.point_id) OFFSET 0) x ON true
    WHERE s.point_id = ANY (points);

    INSERT INTO farm.latest_gaps
    SELECT DISTINCT ON (point_id, status) point_id, subject, status, time, reason
    FROM (SELECT point_id, status, run_id, time, reason FROM farm.results
          WHERE point_id = ANY (points) AND device_id = device AND status <> 'measured'
          UNION ALL
          SELECT s.point_id, 'tenant', f.run_id, f.time, NULL
          FROM farm.series s JOIN farm.figures f ON (f.series_id, f.device_id) = (s.id, device)
          WHERE s.point_id = ANY (points) AND 'tenant' = ANY (f.flags)) gap
    WHERE (SELECT subject_id = subject AND excluded IS NULL FROM farm.runs WHERE id = gap.run_id)
    ORDER BY point_id, status, time DESC;
END $$;

CREATE FUNCTION farm.follow_exclusion() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    -- First wait for whoever is adding to the run, or their points would not be among these.
    PERFORM FROM farm.subjects WHERE id = NEW.subject_id FOR NO KEY UPDATE;
    PERFORM farm.rebuild_latest(NEW.subject_id,
                                ARRAY(SELECT DISTINCT point_id FROM farm.results WHERE run_id = NEW.id));
    RETURN NULL;
END $$;

CREATE TRIGGER follow_exclusion AFTER UPDATE OF excluded ON farm.runs FOR EACH ROW
WHEN ((OLD.excluded IS NULL) <> (NEW.excluded IS NULL)) EXECUTE FUNCTION farm.follow_exclusion();

-- Whether these tables hold all that a question needs. They know nothing of the past, nor a figure's
-- host or architecture where its subject's runs differ; and a device that was renamed is two subjects.
CREATE FUNCTION farm.latest_can_answer(filter jsonb, by text) RETURNS boolean
LANGUAGE sql STABLE
RETURN by IN ('model', 'arch', 'host', 'device') AND NOT filter ?| '{job,driver,since,until,baseline}'
   AND NOT EXISTS (SELECT FROM farm.subjects, unnest(hosts) AS host
                   WHERE (by = 'host' OR filter ? 'host') AND cardinality(hosts) > 1
                     AND farm.matches(host, filter -> 'host'))
   AND NOT EXISTS (SELECT FROM farm.subjects WHERE (by = 'arch' OR filter ? 'arch') AND arch_varies
                                               AND farm.matches(model, filter -> 'model'))
   AND NOT EXISTS (SELECT FROM farm.subjects WHERE by <> 'model' AND farm.matches(model, filter -> 'model')
                   GROUP BY device_id, recorded HAVING count(*) > 1);

-- What follows serves such questions.

CREATE FUNCTION farm.filtered_subjects(filter jsonb)
RETURNS TABLE (id integer, device text, kind text, model text, arch text, host text, recorded boolean)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT s.id, d.uuid, d.kind, s.model, s.arch, s.hosts[1], s.recorded
    FROM farm.subjects s JOIN farm.devices d ON d.id = s.device_id
    WHERE farm.matches(d.uuid, filter -> 'device') AND farm.matches(s.model, filter -> 'model')
      AND farm.matches(s.arch, filter -> 'arch') AND farm.matches(s.hosts[1], filter -> 'host');
END;

CREATE FUNCTION farm.group_of(by text, model text, arch text, host text, device text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE by WHEN 'model' THEN model WHEN 'arch' THEN arch WHEN 'host' THEN host
               WHEN 'device' THEN device END;

-- A gap is a point's, but a tenant spoils only the metrics that its results had.
CREATE FUNCTION farm.has_tenant_figure(series integer, subject integer) RETURNS boolean
LANGUAGE sql STABLE STRICT
RETURN EXISTS (
    SELECT FROM farm.figures f
    WHERE series_id = series AND device_id = (SELECT device_id FROM farm.subjects WHERE id = subject)
      AND 'tenant' = ANY (flags)
      AND (SELECT subject_id = subject AND excluded IS NULL FROM farm.runs WHERE id = f.run_id));

-- A row for each series and group, as farm.grouped_observations() would lead to; those of one
-- benchmark, metric and set of parameters come together.
CREATE FUNCTION farm.latest_sides(filter jsonb, by text, with_recorded boolean, runs integer)
RETURNS TABLE (benchmark text, version text, params jsonb, metric text, unit text, better text,
               scope text, "group" text, cards bytea)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH subjects AS MATERIALIZED (
        SELECT id, kind, model, recorded, farm.pack_text(device) AS device,
               farm.group_of(by, model, arch, host, device) COLLATE "C" AS "group"
        FROM farm.filtered_subjects(filter) WHERE with_recorded OR NOT recorded
    )
    SELECT s.benchmark, s.version, s.params, s.metric, s.unit, s.better, side.*
    FROM (SELECT p.id AS point_id, p.version, p.params, m.*, s.id
          FROM farm.filtered_points(filter) p
          JOIN farm.metrics m USING (benchmark)
          LEFT JOIN farm.series s
              ON (s.point_id, s.metric, s.unit, s.better) = (p.id, m.metric, m.unit, m.better)
          WHERE farm.matches(m.metric, filter -> 'metric')
          ORDER BY p.benchmark COLLATE "C", m.metric COLLATE "C", m.unit COLLATE "C", p.params OFFSET 0) s,
    LATERAL (
        SELECT min(subject.kind COLLATE "C"), subject."group",
               string_agg(CASE WHEN entry.figures IS NULL
                               THEN farm.pack_gap(subject.device, entry.status, entry.reason)
                               ELSE farm.pack_measured(subject.device, entry.circumstances,
                                                       farm.newest_figures(entry.figures, runs)) END, '')
        FROM (SELECT subject_id, circumstances, figures, NULL AS status, NULL AS reason
              FROM farm.latest WHERE series_id = s.id
              UNION ALL
              -- A gap counts if the subject has no figure, or has failed since its last.
              (SELECT DISTINCT ON (subject_id) subject_id, NULL::bytea, NULL::bytea, status, reason
               FROM farm.latest_gaps gap
               WHERE point_id = s.point_id AND (
                   SELECT gap.status = 'failed' AND gap.time > time FROM farm.latest
                   WHERE (series_id, subject_id) = (s.id, gap.subject_id)) IS NOT FALSE
                 AND (status <> 'tenant' OR farm.has_tenant_figure(s.id, subject_id))
               ORDER BY subject_id, time DESC)) entry
        JOIN subjects subject ON subject.id = entry.subject_id
        WHERE NOT subject.recorded OR NOT EXISTS (
            SELECT FROM subjects own JOIN farm.latest l ON (l.series_id, l.subject_id) = (s.id, own.id)
            WHERE NOT own.recorded AND (own.model = subject.model OR own."group" = subject."group"))
        GROUP BY subject."group") side;
END;
