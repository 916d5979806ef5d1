#include "base/statistics.h"

#include "base/compare.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

void sort_doubles(double *values, gsize count)
{
    qsort(values, count, sizeof *values, compare_doubles);
}

static double *sorted_copy(const double *values, gsize count)
{
    double *sorted = g_memdup2(values, count * sizeof *values);
    sort_doubles(sorted, count);
    return sorted;
}

/* How many values may be dropped from each end: the most for which the binomial tail, the chance
 * that so few fall below the true median, stays within 2.5%. */
static gsize droppable(gsize count)
{
    double log_term = -(double)count * G_LN2, tail = exp(log_term);
    for (gsize dropped = 0;; dropped++) {
        log_term += log((double)(count - dropped) / (double)(dropped + 1));
        tail += exp(log_term);
        if (tail > 0.025)
            return dropped;
    }
}

double median_of_array(const GArray *values)
{
    return median_of(&g_array_index(values, double, 0), values->len);
}

Interval median_interval(const double *values, gsize count)
{
    g_autofree double *sorted = sorted_copy(values, count);
    gsize dropped = droppable(count);
    return (Interval){(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[dropped],
                      sorted[count - 1 - dropped]};
}

double median_of(const double *values, gsize count)
{
    /* A comparison takes the median of a few runs for every device and series. */
    double few[16] = {0};
    g_autofree double *many = count > G_N_ELEMENTS(few) ? sorted_copy(values, count) : NULL;
    for (gsize i = 0; !many && i < count; i++) {
        gsize at = i;
        for (; at > 0 && few[at - 1] > values[i]; at--)
            few[at] = few[at - 1];
        few[at] = values[i];
    }
    const double *sorted = many ? many : few;
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double student_quantile(double coverage, double degrees_of_freedom)
{
    /* Newton's method. The tail is convex from 0 on, so no step overshoots. */
    enum { MOST_STEPS = 100 };
    double df = degrees_of_freedom, t = 0, step = 1;
    int sign;
    double peak = exp(lgamma_r((df + 1) / 2, &sign) - lgamma_r(df / 2, &sign)) / sqrt(df * G_PI);
    for (int i = 0; i < MOST_STEPS && step > 1e-6 * t; i++) {
        double density = peak * pow(1 + t * t / df, -(df + 1) / 2);
        step = (student_tail(t, df) - (1 - coverage) / 2) / density;
        t += step;
    }
    return t;
}

/* The regularised incomplete beta function, as a continued fraction by Lentz's method. It
 * converges quickly for x below (a + 1) / (a + b + 2). */
static double incomplete_beta(double a, double b, double x)
{
    enum { MOST_TERMS = 1000 };
    double fraction = 1, upper = 1, lower = 0;
    for (int term = 1; term <= MOST_TERMS && fabs(upper * lower - 1) > 1e-12; term++) {
        int m = term / 2;
        double numerator = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        double coefficient = x * numerator / ((a + term - 1) * (a + term));
        upper = 1 + coefficient / upper;
        lower = 1 / (1 + coefficient * lower);
        fraction *= upper * lower;
    }
    int sign;
    double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

double student_tail(double t, double degrees_of_freedom)
{
    double a = degrees_of_freedom / 2, x = degrees_of_freedom / (degrees_of_freedom + t * t);
    double both_tails =
        x < (a + 1) / (a + 2.5) ? incomplete_beta(a, 0.5, x) : 1 - incomplete_beta(0.5, a, 1 - x);
    return t > 0 ? both_tails / 2 : 1 - both_tails / 2;
}

Moments moments_of(const double *values, gsize count)
{
    Moments moments = {(double)count, 0, 0};
    /* Summed about the first, so that equal values have exactly their own mean. */
    for (gsize i = 0; i < count; i++)
        moments.mean += (values[i] - values[0]) / moments.count;
    moments.mean += values[0];
    for (gsize i = 0; i < count; i++)
        moments.squares += pow(values[i] - moments.mean, 2);
    return moments;
}

double discovery_threshold(const double *chances, gsize count, double rate)
{
    g_autofree double *sorted = sorted_copy(chances, count);
    gsize kept = count;
    while (kept > 0 && sorted[kept - 1] > rate * (double)kept / (double)count)
        kept--;
    return kept ? sorted[kept - 1] : -1;
}

double log_choices(gsize count, gsize some)
{
    int sign;
    return lgamma_r((double)count + 1, &sign) - lgamma_r((double)some + 1, &sign) -
           lgamma_r((double)(count - some) + 1, &sign);
}
