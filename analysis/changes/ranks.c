#include "analysis/changes/ranks.h"

#include "base/compare.h"
#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double value;
    gsize index;
} Entry;

static int compare_entries(const void *a, const void *b)
{
    return COMPARE(((const Entry *)a)->value, ((const Entry *)b)->value);
}

/* Between -0.5 and 0.5. Equal values share the middle of their ranks. */
static double *ranks_of(const double *values, gsize count)
{
    g_autofree Entry *entries = g_new(Entry, count);
    for (gsize i = 0; i < count; i++)
        entries[i] = (Entry){values[i], i};
    qsort(entries, count, sizeof(Entry), compare_entries);
    double *ranks = g_new0(double, count);
    for (gsize start = 0, end = 0; start < count; start = end) {
        while (end < count && entries[end].value == entries[start].value)
            end++;
        for (gsize i = start; i < end; i++)
            ranks[entries[i].index] = (double)(start + end) / 2 / (double)count - 0.5;
    }
    return ranks;
}

/* The odds that a rank is one from `split` on are taken to be exp(base + slope * rank). */
typedef struct {
    double base, slope;
} Logit;

/* Takes one of Newton's steps, and returns the log-likelihood before it. */
static double improve_logit(Logit *logit, const double *ranks, gsize count, gsize split)
{
    double likelihood = 0, by_base = 0, by_slope = 0, weights = 0, moment = 0, squares = 0;
    for (gsize i = 0; i < count; i++) {
        double share = 1 / (1 + exp(-logit->base - logit->slope * ranks[i]));
        double miss = (i >= split) - share, weight = share * (1 - share);
        likelihood += log1p(-fabs(miss));
        by_base += miss;
        by_slope += miss * ranks[i];
        weights += weight;
        moment += weight * ranks[i];
        squares += weight * ranks[i] * ranks[i];
    }
    double determinant = weights * squares - moment * moment;
    if (determinant > 1e-12) {
        logit->base += (squares * by_base - moment * by_slope) / determinant;
        logit->slope += (weights * by_slope - moment * by_base) / determinant;
    }
    return likelihood;
}

/* The saddlepoint approximation of the rank-sum test, which is the likelihood ratio of a logistic
 * regression. Unlike the normal approximation, it holds far out in the tail. */
double ranks_differ(const double *values, gsize count, gsize split, double persistence)
{
    enum { MOST_STEPS = 12 };
    g_autofree double *ranks = ranks_of(values, count);
    Logit logit = {log((double)(count - split) / (double)split), 0};
    double without_slope = improve_logit(&logit, ranks, count, split), best = without_slope;
    for (int step = 0; step < MOST_STEPS; step++) {
        double likelihood = improve_logit(&logit, ranks, count, split), gained = likelihood - best;
        best = MAX(best, likelihood);
        if (gained < 0.01)
            break;
    }
    double cleanest_split = exp(-log_choices(count, split) / persistence);
    return erfc(sqrt((best - without_slope) / persistence)) + 2 * cleanest_split;
}

double ranks_follow(const double *values, const double *shape, gsize count, double persistence)
{
    g_autofree double *ranks = ranks_of(values, count);
    double products = 0, n = (double)count;
    for (gsize i = 0; i < count; i++)
        products += ranks[i] * shape[i];
    /* As if no ranks were equal: values that flicker between two say little. */
    double rank_squares = (n - 1 / n) / 12;
    double explained = products * products / (moments_of(shape, count).squares * rank_squares);
    double t = sqrt(explained * (n - 2) / MAX(1 - explained, 1e-9) / persistence);
    return 2 * (student_tail(t, n - 2) + exp(-log_choices(count, count / 2)));
}
