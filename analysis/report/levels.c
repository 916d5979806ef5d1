/* A level is a stretch where the curve is flat, or a shelf where it pauses between two climbs. The
 * work is done on logarithms, so that every threshold is a ratio and holds at 30 cycles as at 700.
 */
#include "analysis/report/levels.h"

#include "base/statistics.h"

#include <math.h>

/* How far a flat stretch may stray from its median, on top of the curve's own noise. */
static const double BAND = 0.04;
/* It must span this factor in footprint, and rise no faster than this power of it. */
static const double LEAST_SPAN = 1.19, STEEPEST = 0.12;
/* Stretches closer than this are one level. The far partition of a split L2 and DRAM, the closest
 * pair that is known, are a factor of 1.28 apart. */
static const double LEAST_STEP = 1.2;
/* A shelf climbs at most this share as fast as the curve does on either side of it, and no faster
 * than this power of the footprint. */
static const double SHELF_SHARE = 0.6, STEEPEST_SHELF = 0.4;

typedef struct {
    const CurvePoint *points;
    double *logs; /* of y, with lone spikes taken out */
    guint count;
    double noise;
} Curve;

typedef struct {
    guint first, last;
    double height;
    guint flat_first, flat_last; /* of a level: where its height was taken */
} Stretch;

static void smooth(Curve *curve)
{
    g_autofree double *raw = g_new(double, curve->count);
    g_autofree double *bends = g_new0(double, curve->count);
    for (guint i = 0; i < curve->count; i++)
        curve->logs[i] = raw[i] = log(MAX(curve->points[i].y, G_MINDOUBLE));
    for (guint i = 1; i + 1 < curve->count; i++) {
        curve->logs[i] = median_of(raw + i - 1, 3);
        bends[i - 1] = fabs(raw[i - 1] - 2 * raw[i] + raw[i + 1]);
    }
    /* For normal noise the median bend is 1.65 deviations. On a curve of a few points the bends are
     * its steps, hence the cap. */
    curve->noise = MIN(median_of(bends, MAX(curve->count, 3) - 2) / 1.65, BAND);
}

static Stretch stretch_from(const Curve *curve, guint first)
{
    Stretch stretch = {first, first, curve->logs[first]};
    while (stretch.last + 1 < curve->count &&
           fabs(curve->logs[stretch.last + 1] - stretch.height) <= BAND + 2 * curve->noise) {
        stretch.last++;
        /* The median of a long stretch has settled, and is costly to find again. */
        if (stretch.last - first < 256)
            stretch.height = median_of(curve->logs + first, stretch.last - first + 1);
    }
    return (Stretch){first, stretch.last, stretch.height, first, stretch.last};
}

static double span_of(const Curve *curve, Stretch stretch)
{
    return log(curve->points[stretch.last].x / curve->points[stretch.first].x);
}

/* By its halves, so that the last points of a slope, where it begins or ends, count for little. */
static gboolean is_flat(const Curve *curve, Stretch stretch)
{
    guint half = (stretch.last - stretch.first + 1) / 2;
    if (span_of(curve, stretch) < log(LEAST_SPAN))
        return FALSE;
    double rise = median_of(curve->logs + stretch.last + 1 - half, half) -
                  median_of(curve->logs + stretch.first, half);
    return rise <= STEEPEST * span_of(curve, stretch) / 2 + 2 * curve->noise / sqrt(half);
}

static GArray *find_plateaus(const Curve *curve)
{
    GArray *plateaus = g_array_new(FALSE, FALSE, sizeof(Stretch));
    double widest = 0;
    for (guint next = 0; next < curve->count;) {
        Stretch stretch = stretch_from(curve, next);
        gboolean flat = is_flat(curve, stretch);
        next = (flat ? stretch.last : stretch.first) + 1;
        if (!flat)
            continue;
        Stretch *before =
            plateaus->len ? &g_array_index(plateaus, Stretch, plateaus->len - 1) : NULL;
        if (!before || stretch.height - before->height >= log(LEAST_STEP)) {
            g_array_append_val(plateaus, stretch);
            widest = span_of(curve, stretch);
            continue;
        }
        /* The same level again. Its latency is that of its widest part. */
        before->last = stretch.last;
        if (span_of(curve, stretch) > widest) {
            widest = span_of(curve, stretch);
            stretch.first = before->first;
            *before = stretch;
        }
    }
    return plateaus;
}

/* From a point to the first that is LEAST_SPAN further on, or else to `end`. */
static Stretch stride_from(const Curve *curve, guint first, guint end)
{
    Stretch stride = {first, first + 1};
    while (stride.last < end && span_of(curve, stride) < log(LEAST_SPAN))
        stride.last++;
    stride.height = (curve->logs[stride.first] + curve->logs[stride.last]) / 2;
    return stride;
}

/* Of the latency itself, which rises in step with the share of loads that miss. */
static double climb_of(const Curve *curve, Stretch stride)
{
    return (exp(curve->logs[stride.last]) - exp(curve->logs[stride.first])) /
           span_of(curve, stride);
}

static double steepest_climb(const Curve *curve, guint first, guint end)
{
    double steepest = 0;
    for (guint i = first; i < end; i++) {
        Stretch stride = stride_from(curve, i, end);
        steepest = fmax(steepest, climb_of(curve, stride));
        if (stride.last == end)
            break;
    }
    return steepest;
}

/* The stride that climbs least, of those that are a level's step from both plateaus. */
static gboolean find_gentlest(const Curve *curve, Stretch below, Stretch above, Stretch *gentlest)
{
    gboolean found = FALSE;
    for (guint i = below.last + 1; i + 1 < above.first; i++) {
        Stretch stride = stride_from(curve, i, above.first - 1);
        if (span_of(curve, stride) < log(LEAST_SPAN))
            break;
        if (MIN(stride.height - below.height, above.height - stride.height) < log(LEAST_STEP))
            continue;
        if (!found || fabs(climb_of(curve, stride)) < fabs(climb_of(curve, *gentlest)))
            *gentlest = stride;
        found = TRUE;
    }
    return found;
}

/* A coarse sweep puts only two points on a narrow level, and either may be a little way up a slope.
 * But a cache is outgrown in one climb, so a climb that pauses and resumes has passed another. */
static gboolean find_shelf(const Curve *curve, Stretch below, Stretch above, Stretch *shelf)
{
    if (!find_gentlest(curve, below, above, shelf))
        return FALSE;
    double rise = curve->logs[shelf->last] - curve->logs[shelf->first];
    double span = span_of(curve, *shelf);
    double doubt = 2 * curve->noise * exp(shelf->height) / span;
    double beside = fmin(steepest_climb(curve, below.last, shelf->first),
                         steepest_climb(curve, shelf->last, above.first));
    if (fabs(rise) > STEEPEST_SHELF * span ||
        climb_of(curve, *shelf) + doubt > SHELF_SHARE * beside)
        return FALSE;
    /* If they are too far apart to be both on it, the second is taken to have outgrown it. */
    guint first = shelf->first, last = rise > 2 * BAND ? first : shelf->last;
    *shelf = (Stretch){first, last, median_of(curve->logs + first, last - first + 1), first, last};
    return TRUE;
}

static void add_shelves(const Curve *curve, GArray *plateaus)
{
    for (guint i = 1; i < plateaus->len; i++) {
        Stretch below = g_array_index(plateaus, Stretch, i - 1), shelf = {0};
        if (find_shelf(curve, below, g_array_index(plateaus, Stretch, i), &shelf))
            g_array_insert_val(plateaus, i++, shelf);
    }
}

/* A curve may dip, or waver and come back, before it leaves a level for good. */
static void extend_over_dips(const Curve *curve, GArray *plateaus)
{
    for (guint i = 1; i < plateaus->len; i++) {
        Stretch *level = &g_array_index(plateaus, Stretch, i - 1);
        for (guint next = level->last; next < g_array_index(plateaus, Stretch, i).first; next++)
            if (curve->logs[next] <= level->height + BAND)
                level->last = next;
    }
}

GArray *levels_find(const GArray *points)
{
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(Level));
    if (points->len < 2)
        return levels;
    g_autofree double *logs = g_new(double, points->len);
    Curve curve = {&g_array_index(points, CurvePoint, 0), logs, points->len, 0};
    smooth(&curve);
    g_autoptr(GArray) plateaus = find_plateaus(&curve);
    add_shelves(&curve, plateaus);
    extend_over_dips(&curve, plateaus);
    for (guint i = 0; i < plateaus->len; i++) {
        Stretch plateau = g_array_index(plateaus, Stretch, i);
        Level level = {curve.points[plateau.first].x, curve.points[plateau.last].x,
                       logs[curve.count - 1] - plateau.height >= log(LEAST_STEP) &&
                           plateau.last + 1 < curve.count,
                       curve.points[plateau.flat_first].x, curve.points[plateau.flat_last].x};
        g_array_append_val(levels, level);
    }
    return levels;
}
