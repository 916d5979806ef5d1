#include "base/api_options.h"

#include <stddef.h>

const Option DRAIN_OPTIONS[] = {
    {"reason", "TEXT", "Why; shown to whoever waits for them", FORWARDED},
    {0},
};

const Option TOKEN_CREATE_OPTIONS[] = {
    {"name", "NAME", "The token's name", NO_FLAG},
    {"role", "ROLE", "viewer (the default), submitter, admin or join", FORWARDED, .schema = "Role"},
    {"allow-kernels", NULL, "Let a submitter's jobs bring their own CUDA source", FORWARDED},
    {"allow-programs", NULL, "Let a submitter's jobs bring their own programs", FORWARDED},
    {"expires", "TIME", "Its life, or never (7d for a join token; otherwise never)", FORWARDED},
    {0},
};

const Option TOKEN_REVOKE_OPTIONS[] = {
    {"with-agents", NULL, "Also revoke the agents that joined with it", FORWARDED},
    {0},
};

const Option SPEC_BODY_OPTIONS[] = {
    {"source", "NAME", "With no body, a suite or a benchmark. With one, its name in errors",
     NO_FLAG},
    {"file", "SIZE:NAME", "Each file of a kernel. Their bytes follow the spec's, in this order",
     NO_FLAG | REPEATS},
    {"attachment", "SHA256:SIZE:NAME",
     "Each file that the spec brings by hash, which the farm has already", NO_FLAG | REPEATS},
    {0},
};

const Option FILE_OPTIONS[] = {
    {"sha256", "HASH", "The file's SHA-256, in lower-case hexadecimal", NO_FLAG},
    {0},
};

const Option CHECK_AGAINST_OPTIONS[] = {
    {"check-against", "ID", "Check its kernels' outputs against those of this job's", NO_FLAG},
    {"tolerance", "TEXT", "How far they may differ, such as 1e-4", NO_FLAG},
    {0},
};

const Option SUBMIT_OPTIONS[] = {
    {"dry-run", NULL, "Show the points and the matching devices, and submit nothing", FORWARDED},
    {0},
};

const Option IDEMPOTENCY_OPTIONS[] = {
    {"idempotency-key", "KEY", "If this token has made a job under this key, give that job again",
     FORWARDED},
    {0},
};

const Option JOB_LIST_OPTIONS[] = {
    {"name", "PATTERN", "Only jobs with this name; * and ? are wild", FORWARDED | REPEATS},
    {"owner", "PATTERN", "Only jobs of the token with this name", FORWARDED | REPEATS},
    {"state", "STATE", "Only jobs that are queued, running, done, failed or cancelled",
     FORWARDED | REPEATS, .schema = "State"},
    {"tag", "NAME=PATTERN", "Only jobs with this tag", FORWARDED | REPEATS},
    {0},
};

const Option TASK_LIST_OPTIONS[] = {
    {"limit", "COUNT", "If the job has more tasks, only this many: those that are not done first",
     NO_FLAG},
    {0},
};

const Option RETRY_OPTIONS[] = {
    {"failed", NULL, "Only the failed and cancelled tasks, within the same job", FORWARDED},
    {0},
};

const Option SCHEDULE_OPTIONS[] = {
    {"every", "TIME", "How often, such as 6h or 1d", FORWARDED, .schema = "Duration"},
    {"start", "TIME", "When first: a time of day or a date, in UTC (now)", FORWARDED},
    {0},
};

const Option RUN_LIST_OPTIONS[] = {
    {"excluded", NULL, "Only runs that are excluded", FORWARDED},
    {0},
};

const Option RUN_CHOICE_OPTIONS[] = {
    {"run", "UUID", "A run's UUID, or at least its first 8 characters", NO_FLAG | REPEATS},
    {"result", "ID", "The run that has this result", FORWARDED | REPEATS},
    {"job", "ID", "The runs of this job so far", FORWARDED | REPEATS},
    {"host", "PATTERN", "Of those, only the ones on these hosts", FORWARDED | REPEATS},
    {"device", "PATTERN", "Of those, only the ones on these devices", FORWARDED | REPEATS},
    {"tag", "NAME=PATTERN", "Of those, only the ones with this tag", FORWARDED | REPEATS},
    {"label", "NAME=PATTERN", "Of those, only the ones with this label", FORWARDED | REPEATS},
    {0},
};

const Option EXCLUDE_OPTIONS[] = {
    {"reason", "TEXT", "Why; required", FORWARDED},
    {0},
};

const Option LABEL_OPTIONS[] = {
    {"set", "NAME=VALUE", "A label to give them", NO_FLAG | REPEATS},
    {"host", "PATTERN", "The runs of these hosts, such as gpu[001-064]; required",
     FORWARDED | REPEATS},
    {"since", "TIME", "Only those begun from this date, time (UTC) or age", FORWARDED,
     .schema = "Moment"},
    {"until", "TIME", "Only those begun before this date, time or age", FORWARDED,
     .schema = "Moment"},
    {"replace", NULL, "Also where a run has another value under that name", FORWARDED},
    {"remove", "NAME", "Take this label from them", FORWARDED | REPEATS},
    {0},
};

const Option PRUNE_OPTIONS[] = {
    {"whole-months", NULL, "Drop every result of the months that ended by --until", FORWARDED},
    {"dry-run", NULL, "Count them, and drop nothing", FORWARDED},
    {"after", "ID", "The `next` of the batch before", NO_FLAG},
    {0},
};

const Option ALERT_LIST_OPTIONS[] = {
    {"all", NULL, "Also those that are resolved", FORWARDED},
    {"host", "PATTERN", "Only those about these hosts", FORWARDED | REPEATS},
    {"device", "PATTERN", "Only those about these devices", FORWARDED | REPEATS},
    {0},
};

const Option ACK_OPTIONS[] = {
    {"reason", "TEXT", "What is being done about it; required", FORWARDED},
    {"until", "TIME", "When it opens again: a length such as 3d, a date, or a time (UTC)",
     FORWARDED},
    {0},
};

const Option RECEIVER_OPTIONS[] = {
    {"name", "NAME", "The receiver's name", NO_FLAG},
    {"kind", "KIND", "webhook, slack or alertmanager", FORWARDED, .schema = "ReceiverKind"},
    {0},
};
