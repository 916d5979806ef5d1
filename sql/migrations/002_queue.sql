-- The catalogue, and the queue: job -> experiment -> task -> attempt.

CREATE TABLE farm.benchmarks (
    name text NOT NULL,
    version text NOT NULL,
    descriptor jsonb NOT NULL,
    PRIMARY KEY (name, version)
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
    selector jsonb NOT NULL,
    spread text NOT NULL CHECK (spread IN ('each', 'per-model', 'any')),
    api_token_id integer NOT NULL REFERENCES farm.api_tokens,
    submitted_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE farm.experiments (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job_id bigint NOT NULL REFERENCES farm.jobs,
    benchmark text NOT NULL,
    version text NOT NULL,
    kind text NOT NULL,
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
    state text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'done', 'failed')),
    failures integer NOT NULL DEFAULT 0,
    device_id integer REFERENCES farm.devices, -- of its latest attempt
    error text,                                -- of its latest attempt that had one
    ended_at timestamptz,
    CHECK ((ended_at IS NOT NULL) = (state IN ('done', 'failed')))
);
CREATE INDEX ON farm.tasks (experiment_id);
CREATE INDEX ON farm.tasks (queue, id) WHERE state = 'queued';

CREATE TABLE farm.attempts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task_id bigint NOT NULL REFERENCES farm.tasks,
    agent_id integer NOT NULL REFERENCES farm.agents,
    device_id integer NOT NULL REFERENCES farm.devices,
    started_at timestamptz NOT NULL DEFAULT now(),
    lease_until timestamptz NOT NULL, -- in no index, so that a renewal writes to none
    ended_at timestamptz,
    outcome text CHECK (outcome IN ('finished', 'failed', 'returned', 'lost')),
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
