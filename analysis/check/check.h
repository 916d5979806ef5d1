/* Judges each card on its own, by its latest figures and readings. docs/check.md has the rules. */
#pragma once

#include "analysis/check/limits.h"
#include "analysis/gate.h"

/* A run with this tag is judged as if `shared_host` were set. */
#define SHARED_HOST_TAG "shared_host"

typedef struct {
    const Filter *filter;
    const Baseline *baseline;
    gint64 expect;        /* how many cards there must be; 0 for any number */
    gboolean shared_host; /* other jobs may have been running on it */
    gboolean ignores_slots;
} CheckOptions;

typedef struct {
    Observation figure;
    Limits limits;
} JudgedFigure;

typedef struct {
    Card card;
    CardStatus status;
    gboolean is_absent;   /* the farm expects it, and it is gone or has no results */
    const char *baseline; /* the name of the one that has its model, or NULL */
    gint64 time_us;       /* of its newest result; NO_START with none */
    GArray *reasons;      /* the worst first */
    GArray *figures;      /* of JudgedFigures */
} CardVerdict;

typedef struct {
    GPtrArray *cards; /* of CardVerdicts, the worst first */
    gint64 absent;    /* those among them, and as many more as `expect` lacks */
    gint64 replaced;  /* cards that were left out, since others have taken their slots */
    Caveats caveats;
    Gate gate;
} Check;

Check *check_cards(ObservationSource *source, const CheckOptions *options, GError **error);
void check_free(Check *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Check, check_free)
