-- A row for each time that something came which may change the verdict on a device. Writers only
-- add rows, so none of them ever waits for the judge.
CREATE TABLE farm.unjudged (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    device_id integer NOT NULL,
    at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO farm.unjudged (device_id)
SELECT id FROM farm.devices d WHERE EXISTS (SELECT FROM farm.runs WHERE device_id = d.id AND NOT recorded);

-- What the judge last found of a device.
CREATE TABLE farm.judgements (
    device_id integer PRIMARY KEY,
    status text CHECK (status IN ('pass', 'warn', 'unknown', 'fail')) -- NULL if `check` passes over it
);

CREATE TABLE farm.faults (
    device_id integer NOT NULL REFERENCES farm.judgements ON DELETE CASCADE,
    cause text NOT NULL,
    host text,
    card text NOT NULL, -- as people say it
    is_critical boolean NOT NULL,
    size float8 NOT NULL, -- of its largest loss, as a share
    action text NOT NULL,
    evidence text[] NOT NULL,
    -- What it came with, as "driver 580.2"; and what, beside that, the faults of one alert have in common.
    rollout text,
    symptom text,
    results integer NOT NULL, -- since it began, which is how far back the next search has to reach
    seen_at timestamptz,
    PRIMARY KEY (device_id, cause)
);

CREATE TABLE farm.alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key text NOT NULL, -- from farm.present_faults()
    cause text NOT NULL,
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'acked', 'resolved')),
    severity text NOT NULL CHECK (severity IN ('warning', 'critical')),
    device_id integer, -- if it is about one
    host text,
    device_ids integer[] NOT NULL,
    summary text NOT NULL,
    action text NOT NULL,
    evidence text[] NOT NULL,
    first_seen timestamptz NOT NULL,
    seen_at timestamptz, -- NULL for what is seen all the time
    resolved_at timestamptz,
    ack_by text,
    ack_reason text,
    ack_until timestamptz,
    CHECK ((state = 'resolved') = (resolved_at IS NOT NULL))
);
CREATE UNIQUE INDEX one_alert_a_fault ON farm.alerts (key) WHERE resolved_at IS NULL;

CREATE TABLE farm.receivers (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    kind text NOT NULL CHECK (kind IN ('webhook', 'slack', 'alertmanager')),
    origin text NOT NULL, -- the part of the URL that may be shown
    url text NOT NULL,
    secret text,
    -- When it may next be sent to: after a sender's lease, a pause, or never.
    ready_at timestamptz NOT NULL DEFAULT now(),
    failures integer NOT NULL DEFAULT 0, -- in a row
    error text,
    delivered_at timestamptz,
    repeated_at timestamptz NOT NULL DEFAULT now()
);

-- The outbox. A row is written with the change that it tells of, and goes once it is delivered.
CREATE TABLE farm.notifications (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    uuid uuid NOT NULL DEFAULT gen_random_uuid(),
    receiver_id integer NOT NULL REFERENCES farm.receivers ON DELETE CASCADE,
    alert_id bigint NOT NULL,
    event text NOT NULL CHECK (event IN ('opened', 'updated', 'acked', 'reopened', 'resolved', 'repeated')),
    alert jsonb NOT NULL, -- its row of the view `alerts` then
    at timestamptz NOT NULL DEFAULT now(),
    refused_until timestamptz -- the receiver found fault with this one, so others go first
);
CREATE INDEX ON farm.notifications (receiver_id, id);
CREATE INDEX ON farm.notifications (receiver_id, alert_id) WHERE refused_until IS NOT NULL;

ALTER TABLE farm.agents
    ADD left_at timestamptz, -- when it last said goodbye
    ADD in_allocation boolean NOT NULL DEFAULT false; -- as its last Hello told
-- Nobody knows how those went that were away already when the farm stopped.
UPDATE farm.agents SET left_at = online_until
WHERE online_until < greatest(now() - interval '1 day', (SELECT max(online_until) FROM farm.agents) - interval '5 min');
