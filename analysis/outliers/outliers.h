/* Finds devices that stand apart from their peers of the same model. docs/statistics.md has the
 * method. */
#pragma once

#include "analysis/baseline/baseline.h"
#include "analysis/gate.h"
#include "analysis/role.h"

/* A card that has just gone bad, or just been mended, must not hide behind its past. */
enum { OUTLIERS_RUNS = 1 };
/* For `min_size`: each kind of series has its own. */
enum { USUAL_MIN_SIZE = -1 };

typedef struct {
    const Filter *filter;
    const Baseline *scatter;
    gint64 runs;     /* how many of each device's latest count; 0 for all */
    double min_size; /* a smaller distance, as a share, is never reported */
    GateMode gate;
    gboolean only_worse; /* a device that is only better does not trip the gate */
} OutliersOptions;

/* One series in which a device stands apart. */
typedef struct {
    const Run *run; /* the device's newest */
    Series series;
    SeriesRole role;
    double value, peer_value;
    double distance;     /* in the peers' deviations; negative below them */
    double p;            /* for this series alone */
    gboolean is_certain; /* whatever the number of tests */
    Verdict verdict;
    gsize peers, runs;
    const char *cause; /* where it is unlike its peers */
    Flags flags;
} OutlierRow;

typedef struct {
    const char *model;
    gsize devices; /* the most that any of those series had */
    gsize series;
} TooFewPeers;

/* All of it is about the devices that the filter picks. */
typedef struct {
    GArray *rows;  /* the farthest first */
    gsize devices; /* how many were judged */
    GArray *too_few_peers;
    GPtrArray *partial_devices; /* a Run of each that lacks series which others of them have */
    Caveats caveats;
    Gate gate;
} Outliers;

Outliers *find_outliers(ObservationSource *source, const OutliersOptions *options, GError **error);
void outliers_free(Outliers *outliers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outliers, outliers_free)
