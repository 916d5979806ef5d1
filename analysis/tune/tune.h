/* The best parameters of each benchmark, for each model and problem size. */
#pragma once

#include "analysis/tune/single_choice.h"
#include "analysis/verdict.h"

typedef struct {
    const Filter *filter;
    const char *const *sizes; /* the parameters' names; if there are none, it finds them itself */
    Better better;            /* NEITHER to go by the metric */
    double tie;
    gint64 runs; /* how many of a card's newest figures count; 0 for all */
} TuneOptions;

typedef struct {
    GPtrArray *rankings;       /* by benchmark, version, metric, size and model */
    GPtrArray *single_choices; /* in the same order */
    GPtrArray *old_versions;   /* a Point of each that a later job has replaced */
    Caveats caveats;
    Arena *arena;
} Tuning;

Tuning *tune(ObservationSource *source, const TuneOptions *options, GError **error);
void tuning_free(Tuning *tuning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuning, tuning_free)
