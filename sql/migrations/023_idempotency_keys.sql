-- The keys under which jobs were submitted, so that a request that comes twice makes one job.
CREATE TABLE farm.idempotency_keys (
    token_id integer NOT NULL REFERENCES farm.tokens,
    key text NOT NULL,
    submission_hash text NOT NULL,
    reply jsonb, -- a Plan; NULL only inside the transaction that adds the row
    PRIMARY KEY (token_id, key)
);
