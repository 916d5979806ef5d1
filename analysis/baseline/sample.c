#include "analysis/baseline/sample.h"

#include "analysis/scale.h"
#include "analysis/verdict.h"
#include "base/statistics.h"

#include <math.h>

/* For normal scatter, the quarter of the cards that is nearest to the upper quartile lies within
 * 0.4 deviations of it. So this reaches four deviations below the mean. */
static const double TOLERANCE_OVER_NEAREST = 12;

static const Scale LOGARITHMS = {.logarithmic = TRUE};

static Moments steady_runs(const DeviceSeries *device, double centre, double tolerance)
{
    g_autofree double *places = g_new(double, device->runs);
    gsize count = 0;
    for (gsize run = 0; run < device->runs; run++) {
        places[count] = log(device->figures[run]->value);
        count += fabs(places[count] - centre) <= tolerance;
    }
    return count ? moments_of(places, count) : (Moments){.count = 1};
}

Sample sample_of(const DeviceList *devices, double tolerance)
{
    g_auto(DeviceMedians) medians = device_medians(LOGARITHMS, devices);
    Sample sample = {devices->len, 0, exp(median_of(medians.centres, medians.count)), NAN, NAN};
    double squares = 0;
    for (gsize i = 0; i < devices->len; i++) {
        Moments runs = steady_runs(device_at(devices, i), medians.centres[i], tolerance);
        sample.runs += (gsize)runs.count;
        squares += runs.squares;
    }
    if (sample.runs > sample.cards)
        sample.run_scatter = sqrt(squares / (double)(sample.runs - sample.cards));
    if (sample.cards > 1)
        sample.card_scatter =
            sqrt(moments_of(medians.centres, medians.count).squares / (double)(sample.cards - 1));
    return sample;
}

/* Sorts the values. */
static double lower_quartile(double *values, gsize count)
{
    sort_doubles(values, count);
    return values[(count + 1) / 4];
}

DeviceList *devices_near_best(const DeviceList *devices, const Metric *metric, double least,
                              double *tolerance)
{
    g_auto(DeviceMedians) medians = device_medians(LOGARITHMS, devices);
    g_autofree double *scratch = g_new(double, medians.count);
    double side = worse_side(metric);
    for (gsize i = 0; i < medians.count; i++)
        scratch[i] = side * medians.centres[i];
    double good = side * lower_quartile(scratch, medians.count);
    for (gsize i = 0; i < medians.count; i++)
        scratch[i] = fabs(medians.centres[i] - good);
    /* Among a few cards, the nearest may be the faulty one. */
    double nearest = medians.count < 8 ? 0 : lower_quartile(scratch, medians.count);
    *tolerance = MAX(least, TOLERANCE_OVER_NEAREST * nearest);

    DeviceList *near = g_ptr_array_new();
    for (gsize i = 0; i < medians.count; i++)
        if (fabs(medians.centres[i] - good) <= *tolerance)
            g_ptr_array_add(near, devices->pdata[i]);
    return near;
}
