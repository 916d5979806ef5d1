/* Finds steps, drifts and fresh drops in cards' histories, and makes one finding of each event.
 * docs/statistics.md has the method. */
#pragma once

#include "analysis/baseline/baseline.h"
#include "analysis/changes/findings.h"
#include "analysis/gate.h"

#define CHANGES_MIN_SIZE 0.01

typedef struct {
    const Filter *filter;
    double min_size;         /* a smaller change, as a share, is never reported */
    const Baseline *scatter; /* or NULL, if no series' scatter is known */
    GateMode gate;
    gboolean only_worse; /* the gate minds only losses that have not healed */
    gint64 results;      /* how many of each series' newest are searched; 0 for all */
} ChangesOptions;

typedef struct {
    GArray *findings; /* the largest first */
    GArray *all;      /* the Changes that they point into */
    gint64 series;    /* how many were searched, */
    gint64 too_short; /* and how many not for steps and drifts */
    Caveats caveats;
    Gate gate;
} Changes;

Changes *find_changes(ObservationSource *source, const ChangesOptions *options, GError **error);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)
