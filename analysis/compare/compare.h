/* Sets groups of figures side by side, series by series. docs/statistics.md has the method. */
#pragma once

#include "analysis/baseline/baseline.h"
#include "analysis/gate.h"

enum { COMPARE_RUNS = 5 };
/* A difference smaller than this is "same", however certain. */
#define NEGLIGIBLE 0.01

typedef struct {
    const Filter *filter;
    Grouping grouping;
    const char *baseline; /* a group's name or a pattern; NULL leaves the choice to it */
    gint64 runs;          /* how many of each device's latest count; 0 for all */
    GateMode gate;
    double limit;            /* the loss that the gate tolerates, as a share */
    gboolean only_worse;     /* the gate passes over metrics with no better side */
    const Baseline *scatter; /* NULL if nothing is known of it */
} CompareOptions;

/* What a gate makes of a row. */
typedef enum {
    ROW_UNGATED,
    ROW_PASSED,
    ROW_INCONCLUSIVE,
    ROW_SUSPECT,
    ROW_MISSING,
    ROW_REGRESSION,
} RowState;

/* What the interval of a ratio comes from. */
typedef enum { NO_INTERVAL, SPREAD_OF_DEVICES, SPREAD_OF_RUNS } IntervalSource;

/* A card whose own loss holds the gate. */
typedef struct {
    const Run *run;
    double value, baseline_value;
    const char *differs;
    RowState state;
} SlowCard;

/* One group, for one series. A number that does not apply is NAN. */
typedef struct {
    Series series;
    const char *version;          /* the series', or the group if the groups are versions */
    const char *baseline_version; /* shared by the rows that are compared with each other */
    const char *model;            /* NULL where models are compared with each other */
    const char *group;
    Verdict verdict;

    double value, lowest, highest;
    gsize devices, runs;
    Flags flags;

    double baseline_value, ratio, low, high, p;
    IntervalSource interval_source;
    gboolean paired;
    gsize baseline_devices, baseline_runs;
    const char *differs;      /* what else is not as in the baseline */
    const char *instructions; /* the same for the instruction counts of a user's kernel */

    gsize missing_devices;
    const char *reason; /* why this group or the baseline has no figure */

    RowState state;
    GArray *slow_cards;
} CompareRow;

/* Whether its loss is that of some cards, and not of several all together. */
static inline gboolean row_names_cards(const CompareRow *row)
{
    return row->slow_cards->len > 0 && (row->slow_cards->len < row->devices || row->devices == 1);
}

/* The worst of what holds the gate on one card, or on a group as a whole. */
typedef struct {
    const CompareRow *row;
    SlowCard slow; /* for a group, it has no run */
    Card card;
    gsize series; /* how many hold the gate there */
} Loss;

typedef struct {
    GPtrArray *rows;
    GArray *losses;
    Grouping grouping;
    const char *baseline; /* NULL if there are no groups */
    Caveats caveats;
    Gate gate;
} Comparison;

Comparison *compare(ObservationSource *source, const CompareOptions *options, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)
