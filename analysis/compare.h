/* Sets groups of figures side by side, series by series. It is fed a side at a time, and keeps only
 * the inputs of one series. docs/verdicts.md has the method and the fields of the answer. */
#pragma once

#include "analysis/gate.h"
#include "analysis/verdict/side.h"

typedef struct {
    const char *by; /* "model", "driver", "param", "time" and so on */
    /* An object for each group: name, `shared` (how many series it has in common with another),
     * `first` (the time of its oldest figure, or null) and `scopes`. A group is expected to have
     * the baseline's series whose `scope` is among its own; with no `scopes`, all of them. */
    json_t *groups;
    const char *baseline; /* a name or a pattern; NULL leaves the choice to it */
    gboolean gated;
    double limit;            /* the loss that the gate tolerates, as a share */
    json_t *missing_devices; /* a set, to which it adds those that its rows count; or NULL */
} CompareOptions;

typedef struct Comparison Comparison;

Comparison *comparison_new(CompareOptions options, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Takes the side over. Those that agree on benchmark, params, metric, unit and model must come
 * together. */
void comparison_add(Comparison *comparison, Side *side);
gsize comparison_row_count(const Comparison *comparison);

/* {"rows": [...], "baseline": its name}. Fills the tally if there is a gate. */
json_t *comparison_finish(Comparison *comparison, Tally *tally);
