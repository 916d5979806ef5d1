/* Sets groups of devices side by side, series by series. */
#pragma once

#include "common/json.h"

/* `inputs` has a row for each series and device, ordered by series:
 *   benchmark, version, params, metric, unit, better, group, flags, values (one for each run).
 * The result has a row for each series and group, the baseline first:
 *   benchmark, version, params, metric, unit, group, value, ratio, low, high, verdict, devices,
 *   runs, flags.
 * `baseline` is a pattern that must match one group; with NULL it is the group that has the most
 * series in common with another. */
json_t *compare_groups(const json_t *inputs, const char *baseline, GError **error);
