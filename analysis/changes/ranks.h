/* Tests that use only the order of values, and so hold for noise of any shape. Each gives the
 * chance of so clear a pattern, either way, in values that come in no order. `persistence` is by
 * how much correlated noise widens the variance of a mean. */
#pragma once

#include <glib.h>

/* That the values before `split` differ from the others. */
double ranks_differ(const double *values, gsize count, gsize split, double persistence);
/* That the values follow `shape`. */
double ranks_follow(const double *values, const double *shape, gsize count, double persistence);
