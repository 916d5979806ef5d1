#include "analysis/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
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

Interval median_interval(const double *values, gsize count)
{
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    gsize dropped = droppable(count);
    return (Interval){(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[dropped],
                      sorted[count - 1 - dropped]};
}

double median_of(const double *values, gsize count)
{
    return median_interval(values, count).value;
}

double student_quantile(double coverage, double degrees_of_freedom)
{
    /* With t = sqrt(df) tan(angle), the density is proportional to cos(angle)^(df - 1) over a
     * finite range, which a plain sum integrates well. */
    enum { STEPS = 1000 };
    double df = degrees_of_freedom;
    double step = MIN(G_PI_2, 8 / sqrt(df)) / STEPS;
    int sign;
    double whole = sqrt(G_PI) / 2 * exp(lgamma_r(df / 2, &sign) - lgamma_r((df + 1) / 2, &sign));
    double remaining = coverage * whole, angle = 0;
    for (int i = 0; i < STEPS && remaining > 0; i++) {
        double slice = pow(cos(angle + step / 2), df - 1) * step;
        angle += step * MIN(remaining / slice, 1);
        remaining -= slice;
    }
    return sqrt(df) * tan(angle);
}

typedef struct {
    double mean, variance_of_mean;
} LogMean;

static LogMean log_mean(const double *values, gsize count)
{
    double n = (double)count, mean = 0, squares = 0;
    for (gsize i = 0; i < count; i++)
        mean += log(values[i]) / n;
    for (gsize i = 0; i < count; i++)
        squares += pow(log(values[i]) - mean, 2);
    return (LogMean){mean, squares / (n - 1) / n};
}

Interval ratio_interval(const double *a, gsize a_count, const double *b, gsize b_count)
{
    LogMean top = log_mean(a, a_count), bottom = log_mean(b, b_count);
    double difference = top.mean - bottom.mean;
    double variance = top.variance_of_mean + bottom.variance_of_mean, reach = 0;
    if (variance > 0) {
        double df = 1 / (pow(top.variance_of_mean / variance, 2) / (double)(a_count - 1) +
                         pow(bottom.variance_of_mean / variance, 2) / (double)(b_count - 1));
        reach = student_quantile(0.95, df) * sqrt(variance);
    }
    return (Interval){exp(difference), exp(difference - reach), exp(difference + reach)};
}
