/* Whether a verdict lets a pipeline go on. The coordinator decides it, so that the command line and
 * every other user of the API agree. */
#pragma once

#include "common/json.h"

typedef struct {
    gint64 judged;       /* what had enough figures to be looked at */
    gint64 findings;     /* what trips the gate */
    gint64 inconclusive; /* what the figures could neither clear nor condemn */
    gint64 missing;      /* what should have had figures, and has none */
} Tally;

/* {outcome, message, judged, findings, inconclusive, missing, unfinished_jobs}. The outcome is
 * "tripped" by any finding; otherwise "incomplete" if data is missing or, when `strict`, anything
 * is inconclusive; and otherwise "passed". `finding` is the noun for one. */
json_t *gate_decide(Tally tally, json_t *unfinished_jobs, const char *finding, gboolean strict);
