/* Judges a candidate against its base, from the runs that a gate has made of both so far. */
#pragma once

#include "analysis/candidate/pairs.h"
#include "analysis/compare/compare.h"

/* From the best to the worst. */
typedef enum {
    CANDIDATE_SKIPPED, /* neither can run there */
    CANDIDATE_NEW,
    CANDIDATE_PASSED,
    CANDIDATE_INCONCLUSIVE,
    CANDIDATE_SUSPECT,
    CANDIDATE_MISSING,
    CANDIDATE_REGRESSION,
    CANDIDATE_WRONG,
    CANDIDATE_STATES,
} CandidateState;

typedef struct {
    const Pair *pair;
    const CompareRow *ratio; /* NULL unless both have figures */
    CandidateState state;
    const char *reason;
    gboolean outputs_agree; /* FALSE if they were not checked */
    const char *resources;  /* the registers and the like that differ */
} CandidateRow;

typedef struct {
    GArray *rows;
    gsize counts[CANDIDATE_STATES];
    GateOutcome outcome;
    gboolean is_settled; /* more runs would not change the outcome */

    /* What the rows point into. */
    GPtrArray *pairs;
    ObservationSource *paired;
    Comparison *comparison;
} CandidateVerdict;

/* The filter may only choose metrics. The verdict lasts until the Observations change. */
CandidateVerdict *candidate_judge(const GArray *observations, const Filter *filter, double limit,
                                  GateMode mode, GError **error);
void candidate_verdict_free(CandidateVerdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CandidateVerdict, candidate_verdict_free)
