#include "analysis/changes/noise.h"

#include "base/statistics.h"

#include <math.h>

/* Of a distance: what is farther than this counts as being like it. */
static const double COMPARABLE = 2.0 / 3;

Jumps jumps_of(const double *values, gsize count)
{
    Jumps jumps = {count - 1, g_new0(double, count)};
    for (gsize i = 0; i < jumps.count; i++)
        jumps.sizes[i] = fabs(values[i + 1] - values[i]);
    sort_doubles(jumps.sizes, jumps.count);
    return jumps;
}

void jumps_clear(Jumps *jumps)
{
    g_free(jumps->sizes);
}

double jumps_deviation(const Jumps *jumps, KnownNoise known)
{
    /* Normal noise has a jump beyond this many median jumps once in 20,000. */
    static const double ORDINARY = 6;
    double limit = ORDINARY * MAX(jumps->sizes[jumps->count / 2], known.least), squares = 0;
    gsize count = 0;
    for (; count < jumps->count && jumps->sizes[count] <= limit; count++)
        squares += jumps->sizes[count] * jumps->sizes[count];
    return MAX(sqrt(squares / 2 / (double)MAX(count, 1)), known.least);
}

gsize jumps_spikes(const Jumps *jumps, double distance, gsize own)
{
    gsize low = 0, high = jumps->count;
    while (low < high) {
        gsize middle = (low + high) / 2;
        if (jumps->sizes[middle] < COMPARABLE * distance)
            low = middle + 1;
        else
            high = middle;
    }
    gsize large = jumps->count - low;
    return (large - MIN(large, own)) / 2;
}

double spike_rate(const double *values, gsize count, gsize spikes, double level, double distance)
{
    enum { FLIPS_OFTEN = 3 };
    /* The one that is being judged would be another. */
    double rate = spikes ? (double)(spikes + 1) / (double)count : 0;
    /* Where they are common they touch, and several look like one. Elsewhere the values that are as
     * far may be an earlier level. */
    gsize far = 0;
    for (gsize i = 0; spikes >= FLIPS_OFTEN && i < count; i++)
        far += (values[i] - level) / distance > COMPARABLE;
    return MAX(rate, (double)far / (double)count);
}

double heavy_tail(double deviations)
{
    /* Student's distribution with so few degrees lies above the exponential one, far out. */
    enum { FREEDOM = 4 };
    return student_tail(deviations, FREEDOM);
}
