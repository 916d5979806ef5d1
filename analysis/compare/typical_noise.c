#include "analysis/compare/typical_noise.h"

#include "base/statistics.h"

#include <math.h>

enum { ENOUGH_SERIES = 8 };
/* The upper quartile of the normal distribution, and what a median is worth beside a mean. */
static const double QUARTILE = 0.6745, MEDIAN_EFFICIENCY = 0.37;
/* Series that moved by more than this each way may really have changed. */
static const double MOST_FROM_SINGLE_RUNS = 0.02;

struct TypicalNoise {
    GArray *deviations; /* of a card's rise, from each series with repeats or several cards */
    GArray *losses;     /* of each with one run a side */
};

TypicalNoise *typical_noise_new(void)
{
    TypicalNoise *typical = g_new(TypicalNoise, 1);
    *typical = (TypicalNoise){g_array_new(FALSE, FALSE, sizeof(double)),
                              g_array_new(FALSE, FALSE, sizeof(double))};
    return typical;
}

void typical_noise_free(TypicalNoise *typical)
{
    g_array_unref(typical->deviations);
    g_array_unref(typical->losses);
    g_free(typical);
}

void typical_noise_add(TypicalNoise *typical, const Contrast *contrast, double loss)
{
    if (contrast->degrees_of_freedom == 0) {
        g_array_append_val(typical->losses, loss);
        return;
    }
    /* Half of all estimates are below this share of the truth (Wilson and Hilferty). */
    double median_share = pow(1 - 2 / (9 * contrast->degrees_of_freedom), 1.5);
    double deviation = contrast->error * sqrt((double)contrast->own.count) / median_share;
    g_array_append_val(typical->deviations, deviation);
}

/* Noise gains as often as it loses, so losses that come without such gains are not noise. */
static double deviation_of_losses(const GArray *losses)
{
    double median = median_of_array(losses);
    g_autoptr(GArray) distances = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) better_half = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < losses->len; i++) {
        double loss = g_array_index(losses, double, i), distance = fabs(loss - median);
        g_array_append_val(distances, distance);
        if (loss <= median)
            g_array_append_val(better_half, loss);
    }
    double deviation =
        MIN(median_of_array(distances), -2 * median_of_array(better_half)) / QUARTILE;
    return CLAMP(deviation, 0, MOST_FROM_SINGLE_RUNS);
}

double typical_noise_reach(const TypicalNoise *typical, double chance)
{
    gboolean has_repeats = typical->deviations->len >= ENOUGH_SERIES;
    guint series = has_repeats ? typical->deviations->len : typical->losses->len;
    if (series < ENOUGH_SERIES)
        return 0;
    double deviation =
        has_repeats ? median_of_array(typical->deviations) : deviation_of_losses(typical->losses);
    return deviation * student_quantile(1 - 2 * chance, MEDIAN_EFFICIENCY * series);
}
