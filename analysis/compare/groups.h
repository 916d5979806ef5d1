/* The groups of a comparison, and which of them the others are measured against. A comparison needs
 * them all before its first row, so a census of a few devices comes first. */
#pragma once

#include "analysis/select/selection.h"

enum { DEVICE_KINDS = 2 };

typedef struct {
    const char *name;
    gint64 shared_series; /* how many it has in common with another group */
    gint64 first_us;      /* the time of its oldest observation */
    GHashTable *scopes;   /* the set of scope_of() its series */
    const char *last_model[DEVICE_KINDS];
} Group;

/* An array of Groups, in the order of a table's columns. For files that hold one model each, this
 * also lets the selection set models against each other. */
GArray *groups_find(ObservationSource *source, Selection *selection, GError **error);

/* Each gives one of the groups, of which there is at least one. */
/* `wanted` is a name or a pattern. */
const Group *groups_find_baseline(const GArray *groups, const Grouping *grouping,
                                  const char *wanted, GError **error);
/* For a gate, it fails where the choice would be a guess. */
const Group *groups_choose_baseline(const GArray *groups, const Grouping *grouping,
                                    gboolean for_gate, GError **error);

/* Whether the group should have the series. A model is not missing from a CPU's benchmarks. */
gboolean group_should_have(const Group *group, const Grouping *grouping, const GroupSeries *series);

/* How many of the family, from `start` on, are compared with each other: those of one method
 * version, unless the groups are versions, or have each their own source of a user's kernel. */
gsize family_count_comparable(const GroupSeries *family, gsize count, gsize start,
                              const Grouping *grouping);
