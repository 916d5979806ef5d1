-- The catalogue, and the queue: job -> experiment -> task -> attempt.

CREATE TABLE farm.benchmarks (
    name text NOT NULL,
    version text NOT NULL,
    descriptor jsonb NOT NULL,
    PRIMARY KEY (name, version)
);

-- Users' own. Only the coordinator works out a hash, so what is under it never changes.
CREATE TABLE farm.kernels (
    hash text PRIMARY KEY,
    definition jsonb NOT NULL -- a Kernel
);

-- No key into the catalogue: imports bring benchmarks of their own.
CREATE TABLE farm.points (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    benchmark text NOT NULL,
    version text NOT NULL,
    params jsonb NOT NULL,
    UNIQUE (benchmark, version, params)
);

CREATE TABLE farm.jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    submission jsonb NOT NULL, -- as coordinator/queue/submission.h has it, to run the job again
    targets jsonb NOT NULL,    -- as they were written
    selector jsonb NOT NULL,   -- the same, with ranges of hosts written out
    spread text NOT NULL CHECK (spread IN ('each', 'per-model', 'any')),
    expect integer,
    priority integer NOT NULL,
    timeout interval,
    deadline interval,
    patience interval NOT NULL,
    token_id integer NOT NULL REFERENCES farm.tokens,
    submitted_at timestamptz NOT NULL DEFAULT now(),
    -- What the deadline and the patience count from. A retry moves it.
    opened_at timestamptz NOT NULL DEFAULT now(),
    review_at timestamptz, -- when farm.review_job() is next due; NULL once it has found the job over
    final_progress jsonb   -- its row of farm.job_progress then, so that a listing need not add it up
);
CREATE INDEX ON farm.jobs (review_at) WHERE review_at IS NOT NULL;

CREATE TABLE farm.schedules (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    submission jsonb NOT NULL,
    token_id integer NOT NULL REFERENCES farm.tokens,
    period interval NOT NULL CHECK (period > interval '0'),
    next_at timestamptz NOT NULL,
    last_job_id bigint REFERENCES farm.jobs,
    skipped integer NOT NULL DEFAULT 0, -- turns since that job
    note text                           -- why the last of them was skipped
);

CREATE TABLE farm.experiments (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job_id bigint NOT NULL REFERENCES farm.jobs,
    benchmark text NOT NULL,
    version text NOT NULL,
    kind text NOT NULL,
    exclusive boolean NOT NULL,
    kernel_hash text REFERENCES farm.kernels,
    needs jsonb NOT NULL, -- what an agent must have among its benchmarks
    point_ids integer[] NOT NULL, -- in the order of measuring
    point_count integer NOT NULL GENERATED ALWAYS AS (cardinality(point_ids)) STORED
);
CREATE INDEX ON farm.experiments (job_id);

-- An experiment on one device.
CREATE TABLE farm.tasks (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    experiment_id bigint NOT NULL REFERENCES farm.experiments,
    -- One of farm.queues_of(). A device looks in its three queues alone, so a claim costs the same
    -- however much work waits for other devices.
    queue text NOT NULL,
    priority integer NOT NULL, -- its job's
    state text NOT NULL DEFAULT 'queued'
        CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    failures integer NOT NULL DEFAULT 0,      -- attempts that it spoilt itself
    interruptions integer NOT NULL DEFAULT 0, -- attempts that a host spoilt
    device_id integer REFERENCES farm.devices, -- of its latest attempt
    error text,                                -- of its latest attempt that had one
    unsupported_points integer, -- once it is done, so that nobody need count its results again
    ended_at timestamptz,
    CHECK ((unsupported_points IS NOT NULL) = (state = 'done')),
    CHECK ((ended_at IS NOT NULL) = (state IN ('done', 'failed', 'cancelled')))
);
CREATE INDEX ON farm.tasks (experiment_id);
CREATE INDEX ON farm.tasks (queue, priority DESC, id) WHERE state = 'queued';

CREATE TABLE farm.attempts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task_id bigint NOT NULL REFERENCES farm.tasks,
    agent_id integer NOT NULL REFERENCES farm.agents,
    device_id integer NOT NULL REFERENCES farm.devices,
    started_at timestamptz NOT NULL DEFAULT now(),
    lease_until timestamptz NOT NULL, -- in no index, so that a renewal writes to none
    ended_at timestamptz,
    outcome text CHECK (outcome IN ('finished', 'failed', 'returned', 'faulted', 'overdue', 'lost')),
    error text,
    CHECK ((ended_at IS NULL) = (outcome IS NULL))
) WITH (fillfactor = 80);
CREATE UNIQUE INDEX one_open_attempt_a_task ON farm.attempts (task_id) WHERE ended_at IS NULL;
CREATE INDEX ON farm.attempts (agent_id) WHERE ended_at IS NULL;

-- The queues that a device serves, with the spread that puts a task into each.
CREATE FUNCTION farm.queues_of(d farm.fleet_devices) RETURNS TABLE (spread text, queue text)
LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    VALUES ('each', 'device ' || d.uuid), ('per-model', 'model ' || d.model), ('any', 'any ' || d.kind);
END;

-- What keeps a device from an experiment with these needs, if anything does.
CREATE FUNCTION farm.obstacle_to(needs jsonb, d farm.fleet_devices) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN coalesce(d.obstacle, CASE
    WHEN d.benchmarks @> needs THEN NULL
    WHEN needs ? 'kernel' AND NOT d.benchmarks ? 'kernel'
        THEN 'closed to users'' kernels, which take --allow-kernels, NVRTC and Landlock'
    ELSE (SELECT format('without version %s of %s', value, key) FROM jsonb_each_text(needs)) END);

-- The experiments whose tasks a device may take from its queues.
CREATE FUNCTION farm.experiments_for(d farm.fleet_devices) RETURNS TABLE (id bigint, exclusive boolean)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT e.id, e.exclusive
    FROM farm.experiments e
    JOIN farm.jobs j ON j.id = e.job_id
    WHERE e.kind = d.kind AND d.benchmarks @> e.needs
      AND (j.spread = 'each' OR farm.selects(j.selector, d))
      AND (now() >= j.opened_at + j.deadline) IS NOT TRUE;
END;

CREATE FUNCTION farm.device_state(d farm.fleet_devices) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce(d.obstacle, (
    SELECT CASE WHEN count(*) > 0 THEN 'busy' ELSE 'idle' END FROM farm.attempts a
    WHERE a.agent_id = d.agent_id AND a.device_id = d.id AND a.ended_at IS NULL));
