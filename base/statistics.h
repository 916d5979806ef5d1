#pragma once

#include <glib.h>

typedef struct {
    double value, low, high;
} Interval;

/* The smallest first. */
void sort_doubles(double *values, gsize count);

/* Of one value or more. */
double median_of(const double *values, gsize count);
double median_of_array(const GArray *values);

/* The median, between the two order statistics that enclose the true one with at least 95%
 * confidence, whatever the distribution. Below six values that takes more than the whole range,
 * and the range is what is given. */
Interval median_interval(const double *values, gsize count);

typedef struct {
    double count, mean;
    double squares; /* the sum of the squared distances from the mean */
} Moments;

/* Of one value or more. */
Moments moments_of(const double *values, gsize count);

/* The logarithm of the number of ways to choose `some` of `count`. */
double log_choices(gsize count, gsize some);

/* The t for which Student's distribution has `coverage` of its mass between -t and t. */
double student_quantile(double coverage, double degrees_of_freedom);

/* The mass of Student's distribution above t. */
double student_tail(double t, double degrees_of_freedom);

/* Benjamini and Hochberg's rule: the largest of one or more p-values that counts as a discovery, if
 * at most `rate` of the discoveries may be false. Negative if none counts. */
double discovery_threshold(const double *chances, gsize count, double rate);
