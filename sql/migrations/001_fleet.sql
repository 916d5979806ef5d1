-- Who may talk to the farm, and what there is to measure on. Everything in the schema `farm` is
-- private; the views in `public` are the interface.

-- The CURVE key pair that all coordinators of this farm share.
CREATE TABLE farm.identity (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    secret_key text NOT NULL
);

CREATE TABLE farm.api_tokens (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    sha256 text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

CREATE TABLE farm.join_tokens (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    public_key text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

CREATE TABLE farm.agents (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_key text NOT NULL UNIQUE,
    join_token_id integer NOT NULL REFERENCES farm.join_tokens,
    enrolled_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz,
    online_until timestamptz NOT NULL DEFAULT '-infinity',
    -- From its last Hello.
    host text,
    gpufarm_version text,
    labels jsonb NOT NULL DEFAULT '{}',
    benchmarks jsonb NOT NULL DEFAULT '{}', -- the version of each, by name
    notes jsonb NOT NULL DEFAULT '[]'
) WITH (fillfactor = 50);

CREATE TABLE farm.devices (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    uuid text NOT NULL UNIQUE CHECK (length(uuid) BETWEEN 1 AND 200),
    kind text NOT NULL CHECK (kind IN ('gpu', 'host')),
    model text NOT NULL CHECK (length(model) BETWEEN 1 AND 200),
    arch text,
    driver text,
    properties jsonb NOT NULL,
    -- The last agent to offer it. NULL for a device that is known only from imports.
    agent_id integer REFERENCES farm.agents,
    -- Whether that agent still finds it.
    present boolean NOT NULL DEFAULT false
);
CREATE INDEX ON farm.devices (agent_id);

CREATE VIEW farm.fleet_devices AS
SELECT d.*, a.host, a.labels, a.benchmarks, a.notes, a.gpufarm_version, a.online_until
FROM farm.devices d
JOIN farm.agents a ON a.id = d.agent_id
WHERE a.revoked_at IS NULL;

CREATE FUNCTION farm.like_patterns(globs jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT
RETURN ARRAY(SELECT translate(regexp_replace(glob, '[\\%_]', '\\\&', 'g'), '*?', '%_')
             FROM jsonb_array_elements_text(globs) AS glob);

-- Whether the text matches one of a JSON array of patterns, in which * and ? are wild and letter
-- case is ignored. With no array anything matches, and the planner drops the test.
CREATE FUNCTION farm.matches(value text, globs jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN globs IS NULL OR coalesce(value, '') ILIKE ANY (farm.like_patterns(globs));

-- Whether a job's targets take in a device. common/targets.c has the same rule for local runs.
CREATE FUNCTION farm.selects(selector jsonb, d farm.fleet_devices) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN selector = '{}' OR (
    farm.matches(d.kind, selector -> 'kind')
    AND farm.matches(d.model, selector -> 'model')
    AND farm.matches(d.arch, selector -> 'arch')
    AND farm.matches(d.host, selector -> 'host')
    AND farm.matches(d.uuid, selector -> 'device')
    AND d.labels @> coalesce(selector -> 'labels', '{}'));
