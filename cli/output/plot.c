#include "cli/output/plot.h"

#include "base/units.h"
#include "cli/output/cells.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 64, HEIGHT = 9, SPARKLINE_WIDTH = 24, DATE_LENGTH = 10 };

/* A scale never spans less than this share of the value, or noise would look like a cliff. */
static const double SMALLEST_SPAN = 0.02;

typedef struct {
    double bottom, top;
} Scale;

static Scale scale_of(const PlotPoint *points, gsize count, gboolean with_left_out)
{
    Scale scale = {INFINITY, -INFINITY};
    for (gsize i = 0; i < count; i++) {
        if (with_left_out || !points[i].is_left_out) {
            scale.bottom = fmin(scale.bottom, points[i].value);
            scale.top = fmax(scale.top, points[i].value);
        }
    }
    if (scale.bottom > scale.top && !with_left_out)
        return scale_of(points, count, TRUE);
    double lacking = fmax(SMALLEST_SPAN * fabs(scale.top) - (scale.top - scale.bottom), 0);
    return (Scale){scale.bottom - lacking / 2, scale.top + lacking / 2};
}

static int level_of(Scale scale, double value, int levels)
{
    double share = (value - scale.bottom) / (scale.top - scale.bottom);
    return (int)lround((isnan(share) ? 0.5 : CLAMP(share, 0, 1)) * (levels - 1));
}

/* Figures are spaced evenly, so that a burst of runs does not fall into one column. */
static gsize column_of(gsize index, gsize count)
{
    return count > 1 ? index * (WIDTH - 1) / (count - 1) : 0;
}

static void print_axis(const PlotPoint *points, gsize count, int margin)
{
    gboolean is_marked[WIDTH] = {0};
    for (gsize i = 0; i < count; i++)
        is_marked[column_of(i, count)] |= points[i].is_marked;
    printf("%*s └", margin, "");
    for (int column = 0; column < WIDTH; column++)
        fputs(is_marked[column] ? "^" : "─", stdout);
    g_autofree char *first = cell_time(points[0].time);
    g_autofree char *last = cell_time(points[count - 1].time);
    printf("\n%*s  %.*s%*.*s\n", margin, "", DATE_LENGTH, first, WIDTH - DATE_LENGTH, DATE_LENGTH,
           last);
}

void plot_print(const PlotPoint *points, gsize count)
{
    Scale scale = scale_of(points, count, FALSE);
    char canvas[HEIGHT][WIDTH + 1] = {0};
    for (int level = 0; level < HEIGHT; level++)
        memset(canvas[level], ' ', WIDTH);
    for (gsize i = 0; i < count; i++) {
        char *spot = &canvas[level_of(scale, points[i].value, HEIGHT)][column_of(i, count)];
        *spot = points[i].is_left_out && *spot != '*' ? 'x' : '*';
    }
    g_autofree char *top = figure_format(scale.top), *bottom = figure_format(scale.bottom);
    int margin = (int)MAX(strlen(top), strlen(bottom)) + 2;
    for (int level = HEIGHT - 1; level >= 0; level--) {
        const char *label = level == HEIGHT - 1 ? top : level == 0 ? bottom : "";
        printf("%*s %s%s\n", margin, label, *label ? "┤" : "│", g_strchomp(canvas[level]));
    }
    print_axis(points, count, margin);
}

char *plot_sparkline(const PlotPoint *points, gsize count)
{
    static const char *const BARS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    Scale scale = scale_of(points, count, FALSE);
    gsize width = MIN(count, SPARKLINE_WIDTH);
    GString *line = g_string_new(NULL);
    for (gsize column = 0; column < width; column++) {
        double sum = 0, kept = 0;
        for (gsize i = column * count / width; i < (column + 1) * count / width; i++) {
            if (!points[i].is_left_out) {
                sum += points[i].value;
                kept++;
            }
        }
        g_string_append(line, kept ? BARS[level_of(scale, sum / kept, G_N_ELEMENTS(BARS))] : "x");
    }
    return g_string_free(line, FALSE);
}
