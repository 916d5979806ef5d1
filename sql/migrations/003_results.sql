-- The record: run -> result (one point) -> figure (one metric).

CREATE TABLE farm.series (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    point_id integer NOT NULL REFERENCES farm.points,
    metric text NOT NULL,
    unit text NOT NULL,
    better text NOT NULL CHECK (better IN ('lower', 'higher', 'neither')),
    UNIQUE (point_id, metric)
);

-- A device under one model's name. The shipped examples are subjects of their own.
CREATE TABLE farm.subjects (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    device_id integer NOT NULL REFERENCES farm.devices,
    model text NOT NULL,
    recorded boolean NOT NULL,
    arch text, -- the last that any of its runs told
    arch_varies boolean NOT NULL DEFAULT false, -- whether some told another, or none
    hosts text[] NOT NULL, -- all that its runs were on
    UNIQUE (device_id, model, recorded)
);

-- What many runs have in common, so that a verdict reads it once.
CREATE TABLE farm.setups (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest bytea NOT NULL UNIQUE,
    traits jsonb NOT NULL
);

-- The provenance is copied here, because what is true of a device changes.
CREATE TABLE farm.runs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    uuid uuid NOT NULL UNIQUE,
    time timestamptz NOT NULL,
    device_id integer NOT NULL REFERENCES farm.devices,
    subject_id integer NOT NULL, -- these two are filled in by farm.place_run()
    setup_id integer NOT NULL,
    attempt_id bigint REFERENCES farm.attempts, -- NULL if imported
    job_id bigint REFERENCES farm.jobs,
    host text,
    model text NOT NULL,
    arch text,
    driver text,
    toolkit text,
    kernel_hash text,
    gpufarm_version text,
    properties jsonb NOT NULL,
    recorded boolean NOT NULL,
    excluded text -- why a person has taken it out of verdicts
);
CREATE INDEX ON farm.runs (job_id);
CREATE INDEX ON farm.runs (subject_id);
CREATE INDEX runs_set_apart ON farm.runs (id) WHERE recorded OR excluded IS NOT NULL;

-- Each insert comes after a look, since a conflict would use up an id. The lock on the subject, which
-- is taken even for a run that is known, lets one writer at a time at its rows of farm.latest.
CREATE FUNCTION farm.place_run() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
    setup CONSTANT jsonb := jsonb_strip_nulls(NEW.properties - 'pci' || jsonb_build_object(
        'model', NEW.model, 'driver', NEW.driver, 'toolkit', NEW.toolkit,
        'kernel_hash', NEW.kernel_hash, 'gpufarm_version', NEW.gpufarm_version));
    setup_digest CONSTANT bytea := sha256(textsend(setup::text));
    known farm.subjects;
BEGIN
    LOOP
        SELECT * INTO known FROM farm.subjects
        WHERE (device_id, model, recorded) = (NEW.device_id, NEW.model, NEW.recorded)
        FOR NO KEY UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO farm.subjects (device_id, model, recorded, arch, hosts)
        VALUES (NEW.device_id, NEW.model, NEW.recorded, NEW.arch, ARRAY[NEW.host])
        ON CONFLICT DO NOTHING;
    END LOOP;
    NEW.subject_id := known.id;
    IF NEW.arch IS DISTINCT FROM known.arch THEN
        UPDATE farm.subjects SET arch = coalesce(NEW.arch, arch), arch_varies = true WHERE id = known.id;
    END IF;
    IF array_position(known.hosts, NEW.host) IS NULL THEN
        UPDATE farm.subjects SET hosts = hosts || NEW.host WHERE id = known.id;
    END IF;
    LOOP
        SELECT id INTO NEW.setup_id FROM farm.setups WHERE digest = setup_digest;
        EXIT WHEN FOUND;
        INSERT INTO farm.setups (digest, traits) VALUES (setup_digest, setup) ON CONFLICT DO NOTHING;
    END LOOP;
    RETURN NEW;
END $$;

CREATE TRIGGER place BEFORE INSERT ON farm.runs FOR EACH ROW EXECUTE FUNCTION farm.place_run();

-- The next two tables take nearly all of the farm's writes, and only store_results.sql adds to
-- them, from rows that it has just read. They do without foreign keys, which cost more than the
-- insert itself.

CREATE TABLE farm.results (
    run_id bigint NOT NULL,
    time timestamptz NOT NULL,
    task_id bigint, -- NULL if imported
    point_id integer NOT NULL,
    device_id integer NOT NULL,
    sm_clock_mhz real,
    memory_clock_mhz real,
    temperature_c real,
    power_w real,
    throttle_reasons text,
    status text NOT NULL CHECK (status IN ('measured', 'unsupported', 'failed')),
    reason text,
    facts json, -- a third smaller than jsonb, and nothing searches it
    PRIMARY KEY (run_id, time, point_id)
);
-- However often a task is tried, and however late an attempt reports.
CREATE UNIQUE INDEX one_result_a_task_device_and_point ON farm.results (task_id, device_id, point_id)
    WHERE task_id IS NOT NULL;

CREATE TABLE farm.figures (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id bigint NOT NULL,
    time timestamptz NOT NULL,
    series_id integer NOT NULL,
    device_id integer NOT NULL,
    value double precision NOT NULL,
    low double precision,
    high double precision,
    flags text[] NOT NULL,
    samples real[],
    -- A figure's identity, and also the index for one series over time.
    UNIQUE (series_id, device_id, time)
);
CREATE INDEX ON farm.figures (run_id);

-- A figure's own flags, and those that it has from its run.
CREATE FUNCTION farm.flags_of(own text[], recorded boolean, excluded text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN own || CASE WHEN recorded THEN '{recorded}'::text[] END
           || CASE WHEN excluded IS NOT NULL THEN '{excluded}'::text[] END;

CREATE VIEW public.measurements AS
SELECT f.id, f.time, r.job_id AS job, r.uuid AS run, r.host, d.uuid AS device, r.model, r.arch,
       r.driver, r.toolkit, p.benchmark, p.version, p.params, s.metric, s.unit, f.value, f.low,
       f.high, farm.flags_of(f.flags, r.recorded, r.excluded) AS flags, s.better, f.samples,
       x.sm_clock_mhz, x.memory_clock_mhz, x.temperature_c, x.power_w, x.throttle_reasons,
       x.facts::jsonb, x.reason AS warning
FROM farm.figures f
JOIN farm.series s ON s.id = f.series_id
JOIN farm.points p ON p.id = s.point_id
JOIN farm.runs r ON r.id = f.run_id
JOIN farm.devices d ON d.id = f.device_id
LEFT JOIN farm.results x ON (x.run_id, x.time, x.point_id) = (f.run_id, f.time, s.point_id);

CREATE VIEW public.runs AS
SELECT r.uuid AS run, r.time, r.job_id AS job, r.host, d.uuid AS device, d.kind, r.model, r.arch,
       r.driver, r.toolkit, r.kernel_hash, r.gpufarm_version, r.properties, r.recorded, r.excluded
FROM farm.runs r
JOIN farm.devices d ON d.id = r.device_id;

-- The files of users' kernels. The first of each is the one that was compiled.
CREATE VIEW public.sources AS
SELECT k.hash AS kernel_hash, k.definition ->> 'entry' AS entry, f.place::integer, f.file ->> 'name' AS file,
       array_to_string(ARRAY(SELECT jsonb_array_elements_text(f.file -> 'lines')), E'\n') AS source
FROM farm.kernels k, jsonb_array_elements(k.definition -> 'files') WITH ORDINALITY AS f(file, place);

-- Points that have no figure, and why.
CREATE VIEW public.unmeasured AS
SELECT x.time, r.job_id AS job, r.uuid AS run, r.host, d.uuid AS device, r.model, r.arch,
       p.benchmark, p.version, p.params, x.status, x.reason
FROM farm.results x
JOIN farm.points p ON p.id = x.point_id
JOIN farm.runs r ON r.id = x.run_id
JOIN farm.devices d ON d.id = x.device_id
WHERE x.status <> 'measured';

-- The common filters, as the object that coordinator/api/filters.c builds, in parts. Each is
-- inlined by the planner, and a filter that is absent costs nothing.

CREATE FUNCTION farm.filtered_runs(filter jsonb) RETURNS SETOF farm.runs
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT r.* FROM farm.runs r
    WHERE (filter -> 'job' IS NULL OR r.job_id = ANY ((filter ->> 'job')::bigint[]))
      AND (filter -> 'device' IS NULL OR r.device_id IN (
              SELECT id FROM farm.devices WHERE farm.matches(uuid, filter -> 'device')))
      AND farm.matches(r.model, filter -> 'model')
      AND farm.matches(r.arch, filter -> 'arch')
      AND farm.matches(r.host, filter -> 'host')
      AND farm.matches(r.driver, filter -> 'driver');
END;

CREATE FUNCTION farm.filtered_points(filter jsonb) RETURNS SETOF farm.points
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT p.* FROM farm.points p
    WHERE farm.matches(p.benchmark, filter -> 'benchmark')
      AND (filter -> 'param' IS NULL OR NOT EXISTS (
              SELECT FROM jsonb_each(filter -> 'param') AS wanted
              WHERE NOT EXISTS (SELECT FROM jsonb_each_text(p.params) AS own
                                WHERE lower(own.key COLLATE "C") = wanted.key
                                  AND wanted.value ? lower(own.value COLLATE "C"))));
END;

CREATE FUNCTION farm.filtered_series(filter jsonb) RETURNS SETOF farm.series
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT s.* FROM farm.series s
    JOIN farm.filtered_points(filter) p ON p.id = s.point_id
    WHERE farm.matches(s.metric, filter -> 'metric');
END;

CREATE FUNCTION farm.in_period(moment timestamptz, filter jsonb) RETURNS boolean
LANGUAGE sql STABLE
RETURN (filter -> 'since' IS NULL OR moment >= (filter ->> 'since')::timestamptz)
   AND (filter -> 'until' IS NULL OR moment < (filter ->> 'until')::timestamptz);

CREATE FUNCTION farm.filtered_figures(filter jsonb) RETURNS SETOF farm.figures
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT f.* FROM farm.figures f
    JOIN farm.filtered_runs(filter) r ON r.id = f.run_id
    JOIN farm.filtered_series(filter) s ON s.id = f.series_id
    WHERE farm.in_period(f.time, filter)
      -- Says nothing new, but leads the planner into the index that suits the filter.
      AND CASE WHEN filter ? 'job' OR (filter ?| '{host,device}' AND NOT filter ?| '{benchmark,param}')
               THEN f.run_id = ANY (ARRAY(SELECT id FROM farm.filtered_runs(filter)))
               WHEN filter ?| '{benchmark,param}'
               THEN f.series_id = ANY (ARRAY(SELECT id FROM farm.filtered_series(filter)))
               ELSE true END;
END;

-- Records carry time as microseconds since 1970.

CREATE FUNCTION farm.time_from_us(us bigint) RETURNS timestamptz
LANGUAGE sql STABLE
RETURN to_timestamp(us / 1000000) + us % 1000000 * interval '1 microsecond';

CREATE FUNCTION farm.time_to_us(moment timestamptz) RETURNS bigint
LANGUAGE sql STABLE
RETURN extract(epoch FROM moment) * 1000000;

-- A spreadsheet rounds times to the millisecond, second, minute or day. If the run has this point at
-- a finer time that could have become this one, that is the time that was meant. As a function, it
-- stays a look-up by index however small the planner believes the tables to be.
CREATE FUNCTION farm.unrounded_time(us bigint, run bigint, device integer, point integer)
RETURNS timestamptz
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    written CONSTANT timestamptz := farm.time_from_us(us);
    step CONSTANT interval := CASE WHEN us % 86400000000 = 0 THEN '1 day'
                                   WHEN us % 60000000 = 0 THEN '1 minute'
                                   WHEN us % 1000000 = 0 THEN '1 second'
                                   WHEN us % 1000 = 0 THEN '1 millisecond' END::interval;
BEGIN
    IF step IS NULL THEN
        RETURN written;
    END IF;
    RETURN coalesce((
        SELECT min(f.time)
        FROM farm.series s,
        LATERAL (SELECT run_id, time FROM farm.figures
                 WHERE series_id = s.id AND device_id = device
                   AND time > written - step AND time < written + step OFFSET 0) f
        WHERE s.point_id = point AND f.run_id = run AND f.time <> date_trunc('second', f.time)),
        written);
END $$;
