/* After Rosner's generalised ESD test: the farthest value is removed again and again, and each
 * is judged against what was left at its own turn or a later one, so that several extremes cannot
 * hide each other. */
#include "analysis/esd_test.h"

#include "base/statistics.h"

#include <math.h>

/* Taking extremes away makes the rest look closer together than it is, so each after the first must
 * show more. */
static const double LATER_TURN_PENALTY = 8;

/* Keeps distances finite among values that are all the same. */
static const double NOISE_FLOOR = 0.001;

typedef struct {
    gsize removed;
    Moments rest;
} Turn;

static int compare_indices(gconstpointer a, gconstpointer b, gpointer values)
{
    double left = ((double *)values)[*(const gsize *)a];
    double right = ((double *)values)[*(const gsize *)b];
    return (left > right) - (left < right);
}

static Moments without(Moments all, double value)
{
    Moments rest = {all.count - 1, all.mean - (value - all.mean) / (all.count - 1), 0};
    rest.squares = MAX(all.squares - (value - all.mean) * (value - rest.mean), 0);
    return rest;
}

static Turn *remove_extremes(const double *values, gsize count, gsize turn_count)
{
    g_autofree gsize *order = g_new(gsize, count);
    for (gsize i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, compare_indices, (gpointer)values);

    Turn *turns = g_new(Turn, turn_count);
    Moments rest = moments_of(values, count);
    const gsize *lowest = order, *highest = order + count - 1;
    for (gsize t = 0; t < turn_count; t++) {
        gboolean from_below = rest.mean - values[*lowest] > values[*highest] - rest.mean;
        gsize index = from_below ? *lowest++ : *highest--;
        rest = without(rest, values[index]);
        turns[t] = (Turn){index, rest};
    }
    return turns;
}

static ExtremeValue judge(gsize index, double value, double min_noise, const Turn *turn,
                          gsize number)
{
    Moments rest = turn->rest;
    double noise = MAX(sqrt(rest.squares / (rest.count - 1)), MAX(min_noise, NOISE_FLOOR));
    double deviations = (value - rest.mean) / noise;
    double p = student_tail(fabs(deviations) / sqrt(1 + 1 / rest.count), rest.count - 1);
    return (ExtremeValue){index, rest.mean, deviations, p * (number ? LATER_TURN_PENALTY : 1)};
}

GArray *esd_test(const double *values, const double *min_noise, gsize count, double max_p)
{
    GArray *extremes = g_array_new(FALSE, FALSE, sizeof(ExtremeValue));
    if (count < ESD_MIN_SAMPLE)
        return extremes;
    gsize turn_count = count / 3, clearest = 0;
    g_autofree Turn *turns = remove_extremes(values, count, turn_count);
    double clearest_p = INFINITY;
    for (gsize t = turn_count; t-- > 0;) {
        gsize index = turns[t].removed;
        ExtremeValue extreme = judge(index, values[index], min_noise[index], &turns[t], t);
        if (extreme.p <= clearest_p) {
            clearest_p = extreme.p;
            clearest = t;
        } else {
            extreme = judge(index, values[index], min_noise[index], &turns[clearest], clearest);
        }
        if (extreme.p <= max_p)
            g_array_append_val(extremes, extreme);
    }
    return extremes;
}
