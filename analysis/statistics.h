#pragma once

#include <glib.h>

typedef struct {
    double value, low, high;
} Interval;

/* Of one value or more. */
double median_of(const double *values, gsize count);

/* The median, between the two order statistics that enclose the true one with at least 95%
 * confidence, whatever the distribution. Below six values that takes more than the whole range,
 * and the range is what is given. */
Interval median_interval(const double *values, gsize count);

/* The ratio of geometric means, `a` over `b`, with Welch's 95% interval. Each side needs two
 * values or more, all above zero. */
Interval ratio_interval(const double *a, gsize a_count, const double *b, gsize b_count);

/* The t for which Student's distribution has `coverage` of its mass between -t and t. */
double student_quantile(double coverage, double degrees_of_freedom);
