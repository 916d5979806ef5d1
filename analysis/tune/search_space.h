/* The results of one version of a benchmark, with each point split into a problem's size and a
 * choice of how to solve it. */
#pragma once

#include "analysis/tune/tune.h"

typedef struct {
    Observation *observation;
    Fields size, choice;
    const Pb__Kernel__Check *check; /* what its run held the outputs to, or NULL */
} SearchResult;

typedef struct {
    const Pb__Kernel *kernel; /* as it was last run; NULL unless it is a user's */
    GArray *results;          /* by size, model and choice, and then the newest first */
    GTree *wrong;             /* for each choice that has given wrong output, an Observation */
    GPtrArray *metrics;       /* those to rank by */
} SearchSpace;

/* `observations` is an array of pointers. What it allocates beside itself is in the arena. */
SearchSpace *search_space_new(ObservationSource *source, const GPtrArray *observations,
                              const TuneOptions *options, Arena *arena, GError **error);
void search_space_free(SearchSpace *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SearchSpace, search_space_free)
