/* Learns a baseline from the latest runs of cards, of which some may be faulty. */
#pragma once

#include "analysis/baseline/baseline.h"

typedef struct {
    Baseline *baseline;
    /* The cards that it passed over, as a table from their UUIDs to a Run of each. */
    GHashTable *unlike;
} Learnt;

/* Fails if the filter leaves nothing to learn from. */
Learnt *baseline_learn(ObservationSource *source, const Filter *filter, const char *name,
                       GError **error);
void learnt_free(Learnt *learnt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Learnt, learnt_free)
