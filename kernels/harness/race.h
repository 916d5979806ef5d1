/* Tuning within a budget. Each variant runs against the best figures so far at its problem size,
 * and its trial ends as soon as it has clearly lost. */
#pragma once

#include "kernels/harness/trial.h"

typedef struct Race Race;

/* NULL unless it is a user's kernel with a budget, whose time starts now. */
Race *race_new(const Benchmark *benchmark);
void race_free(Race *race);

gboolean race_is_over(const Race *race);
/* Gives the trial the figures to beat. */
void race_enter(Race *race, Trial *trial);
void race_add_result(Race *race, const Pb__Result *result);
