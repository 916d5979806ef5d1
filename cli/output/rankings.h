/* A reply of `tune`, for people. */
#pragma once

#include "base/json.h"

/* Of each ranking, the first `top` variants; and the best single choice where there are several
 * models. */
void rankings_print(const json_t *reply, gint64 top);
/* On standard error: what is not ranked and why, and what else the reader should know. */
void rankings_print_notes(const json_t *reply);

/* A new object with the row's tuned parameters: all but its sizes. */
json_t *ranking_choice(const json_t *row);
/* The rows of each problem, which is a benchmark's version, a metric and a size. */
#define PROBLEM_KEYS "benchmark", "version", "metric", "unit", "size"
