/* The series is cut freely, and stairs become drifts. Then the weakest fits are undone until all
 * that are left pass two tests: a t-test, and one that holds for noise of any shape. */
#include "analysis/changes/moves.h"

#include "analysis/changes/drifts.h"
#include "analysis/changes/ranks.h"
#include "base/compare.h"
#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

/* Two cuts can enclose a lucky stretch, in many more ways than one can part a series. */
static const double HELP_OF_A_CUT = 15;
/* A place is plausible if it is at least e^-5 as likely as the best. */
static const double PLAUSIBLE = 5;

typedef struct {
    const Outline *outline;
    const double *values; /* the timeline's, with the spikes */
    gsize count;
    const Jumps *jumps;
    KnownNoise known;
    /* Of the points about the outline. */
    double variance, freedom;
    double persistence; /* by how much more than the variance says a mean of many points varies */
} FitTest;

static void measure_noise(FitTest *test)
{
    const Outline *outline = test->outline;
    g_autofree double *residuals = outline_residuals(outline);
    double squares = 0, products = 0;
    for (gsize i = 0; i < outline->track.count; i++) {
        squares += residuals[i] * residuals[i];
        products += i ? residuals[i] * residuals[i - 1] : 0;
    }
    double freedom = MAX((double)outline->track.count - outline->fits->len - 1, 1);
    test->variance = MAX(squares / freedom, pow(test->known.least, 2));
    test->freedom = freedom + test->known.freedom;
    double correlation = CLAMP(products / freedom / test->variance, 0, 0.9);
    test->persistence = (1 + correlation) / (1 - correlation);
}

/* In how many ways a fit like this one could have been drawn. */
static double count_places(const FitTest *test, Fit fit)
{
    enum { WAYS_OF_A_WHOLE_DRIFT = 4 };
    gsize count = test->outline->track.count;
    if (!fit_is_step(fit) && fit.from == 0 && fit.to + 1 == count)
        return WAYS_OF_A_WHOLE_DRIFT;
    return MAX((double)count - MIN_POINTS + 1, 1) *
           (1 + HELP_OF_A_CUT * (test->outline->fits->len - 1));
}

/* The timeline's points behind a stretch of the track. */
static Window with_spikes(const FitTest *test, Window window)
{
    const Track *track = &test->outline->track;
    return (Window){window.start ? track->points[window.start] : 0,
                    window.end < track->count ? track->points[window.end - 1] + 1 : test->count};
}

static int largest_first(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

/* That all of a short level's points, or three in four, lie as far from the `usual` level as they
 * do: by a heavy tail, or by being spikes such as the series has elsewhere. */
static double chance_of_gap(const FitTest *test, Window level, Window usual, double side)
{
    gsize count = level.end - level.start, usual_count = usual.end - usual.start;
    double centre = median_of(test->values + usual.start, usual_count);
    double deviation = sqrt(test->variance * (1 + 1 / (double)usual_count));
    g_autofree double *gaps = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        gaps[i] = side * (test->values[level.start + i] - centre);
    qsort(gaps, count, sizeof *gaps, largest_first);

    gboolean inside = level.start > 0 && level.end < test->count;
    double chance = 1;
    for (gsize far = count; far > 0;) {
        gsize spikes = jumps_spikes(test->jumps, gaps[far - 1], inside ? 2 : 1);
        double each = heavy_tail(gaps[far - 1] / deviation) +
                      spike_rate(test->values, test->count, spikes, centre, side * gaps[far - 1]);
        double independent = 1 + (double)(far - 1) / test->persistence;
        chance = MIN(chance, exp(log_choices(count, far) + independent * log(each)));
        far = far == count && count >= 4 ? count - count / 4 : 0;
    }
    return chance * (inside ? (double)test->count : 2);
}

static double chance_of_shorter_level(const FitTest *test, Window old, Window new, double rise)
{
    if (new.end - new.start <= old.end - old.start)
        return chance_of_gap(test, new, old, copysign(1, rise));
    return chance_of_gap(test, old, new, -copysign(1, rise));
}

static double chance_of_step(const FitTest *test, Window window, Fit fit)
{
    Window old = with_spikes(test, (Window){window.start, fit.to});
    Window new = with_spikes(test, (Window){fit.to, window.end});
    double by_ranks = ranks_differ(test->values + old.start, new.end - old.start,
                                   new.start - old.start, test->persistence);
    return MIN(by_ranks * count_places(test, fit),
               chance_of_shorter_level(test, old, new, fit.rise));
}

static double chance_of_drift(const FitTest *test, Window window, Fit fit)
{
    const Track *track = &test->outline->track;
    gsize count = window.end - window.start, third = (fit.to - fit.from) / 3;
    g_autofree double *shape = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        shape[i] = track_progress(track, fit, window.start + i);
    double by_ranks = ranks_follow(track->values + window.start, shape, count, test->persistence);
    Window old = with_spikes(test, (Window){window.start, fit.from + third + 1});
    Window new = with_spikes(test, (Window){fit.to - third, window.end});
    return MIN(by_ranks * count_places(test, fit),
               chance_of_shorter_level(test, old, new, fit.rise));
}

static double chance_of(const FitTest *test, guint index)
{
    Fit fit = outline_fit(test->outline, index);
    double t = sqrt(fit.gain / (test->variance * test->persistence));
    double if_normal = 2 * student_tail(t, test->freedom) * count_places(test, fit);
    if (if_normal > CHANGES_FALSE_ALARMS)
        return if_normal;
    Window window = outline_window(test->outline, index);
    double for_any_noise =
        fit_is_step(fit) ? chance_of_step(test, window, fit) : chance_of_drift(test, window, fit);
    return MAX(if_normal, for_any_noise);
}

/* Of neighbours that both fail, only the weaker goes: the other may pass without it. */
static gboolean undo_weakest_fits(Outline *outline, FitTest *test)
{
    measure_noise(test);
    guint count = outline->fits->len, kept = 0;
    g_autofree double *gains = g_new(double, count + 2); /* of those that fail, from 1 on */
    gains[0] = gains[count + 1] = INFINITY;
    for (guint i = 0; i < count; i++)
        gains[i + 1] =
            chance_of(test, i) <= CHANGES_FALSE_ALARMS ? INFINITY : outline_fit(outline, i).gain;
    for (guint i = 0; i < count; i++)
        if (gains[i + 1] >= gains[i] || gains[i + 1] > gains[i + 2])
            g_array_index(outline->fits, Fit, kept++) = outline_fit(outline, i);
    g_array_set_size(outline->fits, kept);
    return kept < count;
}

static void undo_weak_fits(Outline *outline, FitTest *test)
{
    while (outline->fits->len > 0 && undo_weakest_fits(outline, test)) {
        outline_drop_spikes(outline);
        outline_place_steps(outline);
        outline_draw_drifts(outline);
    }
}

static void find_plausible_places(const FitTest *test, guint index, Move *move)
{
    const Track *track = &test->outline->track;
    Fit fit = outline_fit(test->outline, index);
    Window window = outline_window(test->outline, index);
    double enough = fit.gain - 2 * PLAUSIBLE * test->variance;
    for (gsize cut = window.start + 1; cut < window.end; cut++) {
        if (cut != fit.to && track_step_gain(track, window, cut) < enough)
            continue;
        move->earliest = MIN(move->earliest, track->points[cut - 1] + 1);
        move->latest = MAX(move->latest, track->points[cut]);
    }
}

static Move move_of(const FitTest *test, guint index)
{
    const Track *track = &test->outline->track;
    Fit fit = outline_fit(test->outline, index);
    gsize at = track->points[fit.from + 1];
    Move move = {
        .kind = fit_is_step(fit) ? MOVE_STEP : MOVE_DRIFT,
        .at = at,
        .arrival = track->points[fit.to],
        .earliest = at,
        .latest = at,
        .before = track->offset + fit.before,
        .after = track->offset + fit.before + fit.rise,
        .p = chance_of(test, index),
    };
    if (move.kind == MOVE_STEP)
        find_plausible_places(test, index, &move);
    return move;
}

GArray *moves_find(const Timeline *timeline, gsize count, KnownNoise known, double *deviation)
{
    GArray *moves = g_array_new(FALSE, FALSE, sizeof(Move));
    g_auto(Jumps) jumps = jumps_of(timeline->values, count);
    *deviation = jumps_deviation(&jumps, known);
    if (count < MIN_POINTS)
        return moves;
    g_auto(Outline) outline = outline_cut_freely(track_of(timeline, count, *deviation), *deviation);
    if (outline.fits->len == 0)
        return moves;

    FitTest test = {&outline, timeline->values, count, &jumps, known};
    outline_draw_drifts(&outline);
    undo_weak_fits(&outline, &test);
    for (guint i = 0; i < outline.fits->len; i++) {
        Move move = move_of(&test, i);
        g_array_append_val(moves, move);
    }
    return moves;
}
