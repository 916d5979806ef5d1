/* What every verdict and listing reads, whether it comes from a farm or from files: one figure, or
 * one result that gave none.
 *
 * Runs, points, metrics and text are shared through an ObservationPool, so within one pool equal
 * ones have the same address. */
#pragma once

#include "base/fields.h"
#include "catalogue/benchmark.h"

typedef struct {
    const char *uuid;
    const char *device; /* its UUID */
    Pb__Device__Kind kind;
    const char *model;
    /* NULL if unknown. */
    const char *arch, *host, *driver, *toolkit, *kernel_hash, *gpufarm_version;
    const char *slot;  /* as slot_name() writes it */
    const char *index; /* in nvidia-smi, as its readings tell */
    const char *job;   /* its number; NULL unless an agent made the run */
    const char *file;  /* NULL in a farm */
    Fields properties; /* of the device, but for its PCI address */
    Fields tags, labels;
    /* The same number for runs that agree on model, software and properties. */
    guint setup;
    gboolean recorded;
    const char *excluded; /* the reason, or NULL */
    gint64 id;            /* in the farm; 0 in files */
} Run;

/* Its `index` as a number; negative if unknown. */
gint64 run_index(const Run *run);

typedef struct {
    const char *benchmark, *version;
    Fields params;
    /* Every Metric that any point of the benchmark has reported. */
    const GPtrArray *benchmark_metrics;
} Point;

typedef struct {
    const Point *point;
    const Metric *metric;
} Series;

/* By benchmark, metric, unit, parameters and version. */
int series_compare(Series a, Series b);

/* A bit for each Pb__Figure__Flag, and two that a figure has from its run. */
typedef guint Flags;
enum {
    FLAG_NOISY = 1 << PB__FIGURE__FLAG__NOISY,
    FLAG_THROTTLED = 1 << PB__FIGURE__FLAG__THROTTLED,
    FLAG_TENANT = 1 << PB__FIGURE__FLAG__TENANT,
    FLAG_DOUBTFUL = 1 << PB__FIGURE__FLAG__DOUBTFUL,
    FLAG_TENANTS_UNKNOWN = 1 << PB__FIGURE__FLAG__TENANTS_UNKNOWN,
    FLAG_PUBLISHED = 1 << PB__FIGURE__FLAG__PUBLISHED,
    FLAG_RECORDED = 1 << 14,
    FLAG_EXCLUDED = 1 << 15,
};
Flags flags_of_figure(const Pb__Figure *figure);
/* From their names, apart by spaces. */
Flags flags_parse(const char *names);
GStrv flags_names(Flags flags);

typedef enum {
    MEASURED = PB__RESULT__STATUS__MEASURED,
    UNSUPPORTED = PB__RESULT__STATUS__UNSUPPORTED,
    FAILED = PB__RESULT__STATUS__FAILED,
} ResultStatus;

/* What a result holds beside its figures. */
typedef struct {
    float sm_clock_mhz, memory_clock_mhz, temperature_c; /* NAN if unknown */
    const char *throttle_reasons;                        /* NULL if unknown */
} Telemetry;

typedef struct {
    const Run *run;
    const Point *point;
    gint64 time_us;
    ResultStatus status;
    const char *reason; /* unless MEASURED */

    /* If MEASURED. */
    const Metric *metric;
    double value, low, high; /* the last two are NAN if it has no interval */
    Flags flags;             /* its own */
    gint64 id;               /* in the farm; in files, its place from 1 */

    Telemetry telemetry;
    Fields facts; /* a source may leave these for source_add_facts() */
} Observation;

static inline Series observation_series(const Observation *observation)
{
    return (Series){observation->point, observation->metric};
}

/* Its own, and those of its run. */
Flags observation_flags(const Observation *observation);
