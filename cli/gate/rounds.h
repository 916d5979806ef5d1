/* Measures a base and a candidate in turn, until the verdict is settled. A round is one run of
 * each. They come two at a time, as base, candidate, candidate, base, so that a steady drift
 * cancels. */
#pragma once

#include "analysis/candidate/candidate.h"
#include "cli/gate/site.h"

typedef struct {
    SpecText specs[BOTH];
    Arguments *options[BOTH]; /* it adds the gate's tag and the cards */
    Filter *metrics;
    double limit;
    GateMode mode;
    gint64 most_rounds, rounds;
} Rounds;

void rounds_clear(Rounds *rounds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rounds, rounds_clear)

CandidateVerdict *rounds_measure(Rounds *rounds, Site *site, GError **error);
