/* The figures of one series on one device, drawn in characters from the oldest to the latest. */
#pragma once

#include <glib.h>

typedef struct {
    const char *time; /* in ISO 8601 */
    double value;
    gboolean is_left_out; /* of verdicts; such a one does not set the scale */
    gboolean is_marked;   /* with ^, since the driver or the source changed there */
} PlotPoint;

void plot_print(const PlotPoint *points, gsize count);
/* The same in one short line. */
char *plot_sparkline(const PlotPoint *points, gsize count);
