#include "analysis/verdict/scale.h"

#include "analysis/statistics.h"

#include <math.h>

Scale scale_for(const json_t *rows)
{
    double lowest = INFINITY, highest = -INFINITY, mean = 0, count = 0;
    gboolean whole = TRUE;
    const json_t *row, *number;
    gsize i, j;
    json_array_foreach (rows, i, row) {
        json_array_foreach (json_object_get(row, "values"), j, number) {
            double value = json_number_value(number);
            lowest = MIN(lowest, value);
            highest = MAX(highest, value);
            whole &= value == round(value);
            count++;
            mean += value / count - mean / count;
        }
    }
    Scale scale = {lowest > 0, MAX(MAX(highest, -lowest), G_MINDOUBLE), 0};
    if (whole && lowest < highest)
        scale.least_noise = 0.5 / (scale.logarithmic ? mean : scale.largest);
    return scale;
}

double scale_place(Scale scale, double value)
{
    return scale.logarithmic ? log(value) : value / scale.largest;
}

double scale_value(Scale scale, double place)
{
    return scale.logarithmic ? exp(place) : place * scale.largest;
}

double *scale_places(Scale scale, const json_t *row, gsize *count)
{
    const json_t *values = json_object_get(row, "values");
    *count = json_array_size(values);
    double *places = g_new(double, *count);
    for (gsize i = 0; i < *count; i++)
        places[i] = scale_place(scale, json_number_value(json_array_get(values, i)));
    return places;
}

double scale_distance(Scale scale, double share)
{
    return fabs(scale.logarithmic ? log1p(share) : share);
}

gboolean scale_reaches(Scale scale, double distance, double share)
{
    return fabs(distance) >= scale_distance(scale, copysign(share, distance));
}

Devices devices_of(Scale scale, const json_t *rows)
{
    gsize count = json_array_size(rows);
    Devices devices = {count, 0, g_new0(double, count), g_new0(double, count), 0};
    for (gsize i = 0; i < count; i++) {
        gsize runs;
        g_autofree double *places = scale_places(scale, json_array_get(rows, i), &runs);
        devices.runs += runs;
        devices.centres[i] = median_of(places, runs);
        /* A median of three or more varies up to pi/2 times as much as a mean. */
        devices.shares[i] = (runs > 2 ? G_PI_2 : 1) / (double)runs;
        devices.squares += moments_of(places, runs).squares;
    }
    return devices;
}

void devices_clear(Devices *devices)
{
    g_free(devices->centres);
    g_free(devices->shares);
}
