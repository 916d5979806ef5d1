-- Who may talk to the farm, and what there is to measure on. Everything in the schema `farm` is
-- private; the views in `public` are the interface.

-- The CURVE key pair that all coordinators of this farm share.
CREATE TABLE farm.identity (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    secret_key text NOT NULL
);

CREATE TABLE farm.tokens (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('viewer', 'submitter', 'admin', 'join')),
    kernels boolean NOT NULL, -- whether its jobs may bring their own
    -- An API token's SHA-256, or a join token's public key. Neither gives the token back.
    fingerprint text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    revoked_at timestamptz
);

CREATE FUNCTION farm.standing(t farm.tokens) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN t.revoked_at IS NOT NULL THEN 'revoked'
            WHEN t.expires_at <= now() THEN 'expired'
            ELSE 'valid' END;

-- What a browser or a link holds in place of a token: it acts as that token, for a while.
CREATE TABLE farm.sessions (
    fingerprint text PRIMARY KEY,
    token_id integer NOT NULL REFERENCES farm.tokens,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON farm.sessions (token_id, expires_at);

CREATE TABLE farm.agents (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_key text NOT NULL UNIQUE,
    join_token_id integer NOT NULL REFERENCES farm.tokens,
    enrolled_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz,
    online_until timestamptz NOT NULL DEFAULT '-infinity',
    sequence numeric NOT NULL DEFAULT 0, -- of its last Hello or Poll
    -- From its last Hello.
    greeted_at timestamptz,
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
    missing_since timestamptz, -- since when that agent no longer finds it
    -- Kept out of work by its agent.
    held_since timestamptz,
    hold_cause text CHECK (hold_cause IN ('occupied', 'quarantined')),
    hold_reason text,
    -- Kept out of work by a person.
    drained_since timestamptz,
    drain_reason text,
    CHECK ((held_since IS NULL) = (hold_cause IS NULL)),
    CHECK ((drained_since IS NULL) = (drain_reason IS NULL))
);
CREATE INDEX ON farm.devices (agent_id);

CREATE VIEW farm.fleet_devices AS
SELECT d.*, a.host, a.labels, a.benchmarks, a.notes, a.gpufarm_version, a.greeted_at,
       d.missing_since IS NULL AND a.online_until > now() AS online,
       -- What keeps it from taking work, if anything does.
       CASE WHEN d.drained_since IS NOT NULL THEN 'drained'
            WHEN a.online_until <= now() THEN 'offline'
            WHEN d.missing_since IS NOT NULL THEN 'missing'
            ELSE d.hold_cause END AS obstacle,
       coalesce(d.drain_reason, CASE WHEN a.online_until > now() THEN d.hold_reason END) AS reason,
       least(a.online_until, d.missing_since, d.held_since, d.drained_since) AS able_until
FROM farm.devices d
JOIN farm.agents a ON a.id = d.agent_id
WHERE a.revoked_at IS NULL;

-- Leaves out plain lower-case names, of which a range of hosts makes thousands.
CREATE FUNCTION farm.like_patterns(globs jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT
RETURN ARRAY(SELECT translate(regexp_replace(glob, '[\\%_]', '\\\&', 'g'), '*?', '%_')
             FROM jsonb_array_elements_text(globs) AS glob
             WHERE glob <> lower(translate(glob, '*?', '')));

-- Whether the text matches one of a JSON array of patterns, in which * and ? are wild and letter
-- case is ignored. With no array anything matches, and the planner drops the test.
CREATE FUNCTION farm.matches(value text, globs jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN globs IS NULL OR globs ? lower(coalesce(value, ''))
    OR coalesce(value, '') ILIKE ANY (farm.like_patterns(globs));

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
