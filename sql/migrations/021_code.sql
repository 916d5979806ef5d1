-- The machine code of users' kernels, by the fact `code` of the results that ran it.
CREATE TABLE farm.code (
    id text PRIMARY KEY,
    cubin bytea NOT NULL,
    function bigint NOT NULL,
    log jsonb NOT NULL,
    last_month timestamptz NOT NULL -- the start of the last in which it may have run
);
