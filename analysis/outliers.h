/* Finds devices that stand apart from their peers of the same model. It is fed a series at a time.
 * docs/verdicts.md has the method and the fields of the
 * answer. */
#pragma once

#include "analysis/gate.h"
#include "analysis/verdict/side.h"

#define OUTLIERS_MIN_SIZE 0.03

typedef struct Outliers Outliers;

/* A distance below `min_size`, as a share, is never reported. */
Outliers *outliers_new(double min_size);
void outliers_free(Outliers *outliers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outliers, outliers_free)

/* Takes over a side whose group is a model. */
void outliers_add(Outliers *outliers, Side *side);
gsize outliers_row_count(const Outliers *outliers);

/* {"rows": [...], "devices": how many were judged,
 *  "too_few_peers": [{model, devices, needed, series}]} */
json_t *outliers_finish(Outliers *outliers, Tally *tally);
