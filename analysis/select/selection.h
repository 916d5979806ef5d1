/* From a source's observations to the series that a verdict judges: leaves out those that do not
 * count, groups the rest, and keeps each device's latest. It holds one point's at a time. */
#pragma once

#include "analysis/select/coverage.h"
#include "analysis/select/group_series.h"
#include "analysis/select/grouping.h"
#include "record/observation_source.h"

/* What becomes of the shipped examples, which are flagged `recorded`. */
typedef enum {
    EXAMPLES_LEFT_OUT,
    /* To the farm's own figures for the same series and model, or group. */
    EXAMPLES_GIVE_WAY,
    /* A device's examples and its own figures are two DeviceSeries. */
    EXAMPLES_APART,
} ExampleRule;

/* For a question about particular cards. A farm's examples are not its own, but whoever names a
 * file means what is in it. */
static inline ExampleRule examples_if_named(const ObservationSource *source)
{
    return source->files ? EXAMPLES_APART : EXAMPLES_LEFT_OUT;
}

typedef struct {
    const Filter *filter;
    Grouping grouping;
    ExampleRule examples;
    gint64 runs; /* how many of a device's newest figures in a group count; 0 for all */
    /* As in a PointQuery. The second is for GroupSeries.first_us. */
    gboolean is_census, with_oldest;
    gboolean with_published;
    GHashTable *without_devices; /* a set of the pool's UUIDs; may be NULL */
    gboolean without_rough;      /* which may be off by as much as a card's fault would make it */
} Selection;

/* A family is the GroupSeries that differ only in method version and group, in that order. */
typedef gboolean (*FamilyVisitor)(const GroupSeries *family, gsize count, gpointer data,
                                  GError **error);

/* `coverage` is told what was left out or lacking. */
gboolean select_series(ObservationSource *source, const Selection *selection, Coverage *coverage,
                       FamilyVisitor visit, gpointer data, GError **error);
