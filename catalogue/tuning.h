/* Some parameters say which problem is solved: its sizes. The others say how, and are tuned. Only
 * points with the same sizes can be ranked against each other. */
#pragma once

#include "base/fields.h"

/* Stands for an empty list of sizes. */
#define NO_SIZES "none"

/* The fact of a result whose trial ended early, and the reason of one that never began. */
#define DROPPED_FACT "dropped"
#define BUDGET_SPENT "the budget ran out before its turn"

/* block, cluster or grid. */
gboolean is_launch_size(const char *name);

/* As its spec says, or else as its formulas suggest. */
gboolean kernel_param_is_size(const Pb__Kernel *kernel, const char *name);
/* For any other benchmark, of which only the names are known. */
gboolean name_suggests_size(const char *name);
