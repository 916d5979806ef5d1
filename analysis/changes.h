/* Finds steps in series over time, and gathers those with one cause into one finding. It is fed a
 * batch of series at a time, in two moves, so that the circumstances of only a few figures need be
 * fetched. docs/verdicts.md has the method and the fields of the answer. */
#pragma once

#include "analysis/gate.h"

#define CHANGES_MIN_SIZE 0.01

typedef struct Changes Changes;

/* A step below `min_size`, as a share, is never reported. With `each`, the answer has a row for
 * each step of a finding. */
Changes *changes_new(double min_size, gboolean each);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

/* An input is a series on one device: benchmark, version, params, metric, unit, better, device,
 * and arrays in the order of time: `values`, the figures' `ids`, and `setups`, numbers that change
 * when the provenance does. Returns the ids of the figures that changes_explain() needs next. */
json_t *changes_scan(Changes *changes, const json_t *inputs);
/* `figures` has a row for each of those: id, time, flags, circumstances. */
void changes_explain(Changes *changes, const json_t *figures);
gsize changes_row_count(const Changes *changes);

/* {"rows": [...], "series": how many were searched, "too_short": how many could not be,
 *  "needed": the results that one must have} */
json_t *changes_finish(Changes *changes, Tally *tally);
