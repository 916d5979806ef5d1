/* Finds devices that stand apart from their peers of the same model. It is fed a row at a time, and
 * keeps only the inputs of one series. docs/verdicts.md has the method and the fields of the
 * answer. */
#pragma once

#include "analysis/gate.h"

#define OUTLIERS_MIN_SIZE 0.03

typedef struct Outliers Outliers;

/* A distance below `min_size`, as a share, is never reported. */
Outliers *outliers_new(double min_size);
void outliers_free(Outliers *outliers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outliers, outliers_free)

/* An input is as for comparison_add(), with the model as its `group`. Inputs of one series and
 * model must come together. */
void outliers_add(Outliers *outliers, json_t *input);
gsize outliers_row_count(const Outliers *outliers);

/* {"rows": [...], "devices": how many were judged,
 *  "too_few_peers": [{model, devices, needed, series}]} */
json_t *outliers_finish(Outliers *outliers, Tally *tally);
