#include "analysis/changes/series_search.h"

#include "analysis/baseline/scatter.h"
#include "analysis/changes/course.h"
#include "analysis/provenance.h"
#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

/* Keeps tests finite on a series that is perfectly steady. */
static const double FINEST_NOISE = 1e-4;
/* In known deviations: the host link wanders, and other speeds flip between levels. */
static const double CLEARLY_BEYOND_SCATTER = 4;
/* A host's other work can move its link by almost this much for days, however steady it was. */
static const double LINK_WANDERS = 0.25;
/* In deviations of the noise: below this size a step and a drift look alike. */
static const double BLURRED = 8;
/* A gain that lasts for more points is the new normal, and its end is a loss. */
enum { LONGEST_PASSING_GAIN = 10 };

typedef struct {
    Timeline timeline;
    SeriesRule rule;
    int worse_side;
    double deviation; /* of the ordinary noise */
    double latest;    /* the level of the newest points */
    ObservationPool *pool;
    GArray *changes;
} Search;

/* The shortest distance that is reported, in the direction of `side`. */
static double least_size(const Search *search, double side)
{
    SeriesRule rule = search->rule;
    gboolean is_unsteady = rule.role == ROLE_HOST_LINK || rule.role == ROLE_SPEED;
    return MAX(scale_distance(search->timeline.scale, copysign(rule.min_size, side)),
               is_unsteady ? CLEARLY_BEYOND_SCATTER * rule.scatter : 0);
}

static gboolean is_reported(const Search *search, double rise)
{
    return fabs(rise) >= least_size(search, rise);
}

/* The results that could be the first after a step, and the likeliest of them. */
typedef struct {
    gsize at, earliest, latest;
} Onset;

/* Noise blurs where a step is. If the provenance changed within the blur, that is where. */
static Onset snap_to_setup(const Timeline *timeline, Onset onset)
{
    gsize nearest = 0;
    for (gsize i = onset.earliest; i <= onset.latest; i++) {
        const Run *before = timeline_result(timeline, i - 1)->run;
        const Run *after = timeline_result(timeline, i)->run;
        if (before->setup == after->setup && before->host == after->host)
            continue;
        if (!nearest || labs((long)(i - onset.at)) < labs((long)(nearest - onset.at)))
            nearest = i;
    }
    return nearest ? (Onset){nearest, nearest, nearest} : onset;
}

static Onset onset_of(const Timeline *timeline, Move move)
{
    const gsize *firsts = timeline->firsts;
    if (move.kind == MOVE_DRIFT)
        return (Onset){firsts[move.at], firsts[move.at], firsts[move.arrival]};
    gsize at = timeline_first_result(timeline, move.at, move.before, move.after);
    return snap_to_setup(timeline,
                         (Onset){at, MIN(at, firsts[move.earliest]), MAX(at, firsts[move.latest])});
}

static gint64 time_of(const Timeline *timeline, gsize result)
{
    return timeline_result(timeline, result)->time_us;
}

/* A run takes a while, so the range begins well after the last result that was surely before. */
static TimeRange range_of(const Timeline *timeline, Onset onset)
{
    gint64 before = time_of(timeline, onset.earliest - 1),
           first = time_of(timeline, onset.earliest);
    return (TimeRange){MIN(before + (first - before) / 4, first - 1),
                       time_of(timeline, onset.latest)};
}

static void find_cause(const Search *search, Onset onset, Change *change)
{
    Provenance from = provenance_of(timeline_result(&search->timeline, onset.earliest - 1));
    Provenance to = provenance_of(timeline_result(&search->timeline, onset.latest));
    change->cause = pool_take_text(search->pool, provenance_changes(&from, &to, NULL));
    gboolean rolled_out;
    g_autofree char *main_cause = provenance_main_change(&from, &to, &rolled_out);
    if (main_cause && rolled_out && change->kind != MOVE_DRIFT)
        change->rollout = pool_text(search->pool, main_cause);
}

static Change describe(const Search *search, Move move)
{
    const Timeline *timeline = &search->timeline;
    Onset onset = onset_of(timeline, move);
    const Observation *first = timeline_result(timeline, onset.at);
    double rise = move.after - move.before;
    Change change = {
        .series = observation_series(first),
        .role = search->rule.role,
        .kind = move.kind,
        .verdict = verdict_of_rise(first->metric, rise),
        .standing = move.doubtful ? NEEDS_COMPANY : STANDS_ALONE,
        .run = timeline_result(timeline, onset.latest)->run,
        .time_us = first->time_us,
        .flags = first->flags,
        .until_us = time_of(timeline, onset.latest),
        .when = range_of(timeline, onset),
        .results = timeline->device->runs - onset.at,
        .points = move.kind == MOVE_FRESH ? timeline->count - move.at
                                          : MIN(move.at, timeline->count - move.at),
        .before = scale_value(timeline->scale, move.before),
        .after = scale_value(timeline->scale, move.after),
        .latest = scale_value(timeline->scale, search->latest),
        .newest = timeline->device->figures[0]->value,
        .newest_us = timeline->device->figures[0]->time_us,
        .size = fabs(rise),
        .p = move.p,
        .blurred = fabs(rise) < BLURRED * search->deviation,
        .persists = (search->latest - move.before) / rise > 0.5,
        .may_be_end = rise * search->worse_side <= 0,
        .scatter_is_known = search->rule.scatter > 0,
    };
    find_cause(search, onset, &change);
    return change;
}

static Change describe_healed(const Search *search, Move away, Move back)
{
    Change change = describe(search, away);
    Onset onset = onset_of(&search->timeline, back);
    change.healed = TRUE;
    change.points = back.at - away.at;
    change.healed_us =
        time_of(&search->timeline, back.kind == MOVE_DRIFT ? onset.latest : onset.at);
    change.healing = range_of(&search->timeline, onset);
    return change;
}

/* How far from where it began a series may stay, and yet be back. */
static double tolerance_of(const Search *search, Move away)
{
    double rise = away.after - away.before;
    return MIN(MAX(least_size(search, rise), 1.5 * search->deviation), fabs(rise) / 2);
}

static Move move_at(const GArray *moves, guint index)
{
    return g_array_index(moves, Move, index);
}

/* The move that brings the series back from the one at `first`, or 0. `away` becomes the whole way
 * out. A loss is also undone by a gain that is larger. */
static guint find_return(const Search *search, const GArray *moves, guint first, Move *away)
{
    double side = copysign(1, away->after - away->before);
    Move farthest = *away;
    for (guint i = first + 1; i < moves->len; i++) {
        double level = move_at(moves, i).after, left = side * (level - away->before);
        if (left > side * (farthest.after - away->before))
            farthest.after = level;
        double tolerance = tolerance_of(search, farthest);
        if (left > tolerance)
            continue;
        if (left < -tolerance && side != search->worse_side)
            return 0;
        *away = farthest;
        return i;
    }
    return 0;
}

static void add_change(const Search *search, Change change)
{
    if (change.role != ROLE_HOST_LINK || change.size >= LINK_WANDERS || change.rollout)
        g_array_append_val(search->changes, change);
}

static void add_open(const Search *search, Move move, gboolean gives_up_a_gain)
{
    if (!is_reported(search, move.after - move.before))
        return;
    Change change = describe(search, move);
    change.may_be_end |= gives_up_a_gain;
    add_change(search, change);
}

static gboolean was_a_lasting_gain(const Search *search, Move away, Move back)
{
    gsize lasted = back.at - away.at;
    return (away.after - away.before) * search->worse_side < 0 &&
           (lasted > LONGEST_PASSING_GAIN || lasted > away.at);
}

/* A move and its undoing are one change. */
static void add_changes(const Search *search, const GArray *moves)
{
    guint end_of_gain = 0;
    for (guint i = 0; i < moves->len; i++) {
        Move away = move_at(moves, i);
        if (!is_reported(search, away.after - away.before))
            continue;
        guint end = find_return(search, moves, i, &away);
        Move back = move_at(moves, end);
        if (!end || was_a_lasting_gain(search, away, back)) {
            add_open(search, move_at(moves, i), i > 0 && i == end_of_gain);
            end_of_gain = end ? end : end_of_gain;
            continue;
        }
        add_change(search, describe_healed(search, away, back));
        back.before = away.before;
        if (fabs(back.after - back.before) > tolerance_of(search, away))
            add_open(search, back, FALSE);
        i = end;
    }
}

/* Two points are too few for a level of their own, but enough to show that an old one is back. */
static void add_fresh_return(const Search *search, GArray *moves)
{
    const Timeline *timeline = &search->timeline;
    Move last = move_at(moves, moves->len - 1);
    gsize at = timeline->count - 2;
    double rise = last.after - last.before;
    if (at <= last.arrival || rise * search->worse_side < SPIKE_DEVIATIONS * search->deviation)
        return;
    double tolerance = MAX(tolerance_of(search, last), MIN(3 * search->deviation, fabs(rise) / 3));
    for (gsize i = at; i < timeline->count; i++)
        if (fabs(timeline->values[i] - last.before) > tolerance)
            return;
    Move back = sharp_move(MOVE_STEP, at, last.after, last.before);
    g_array_append_val(moves, back);
}

/* And takes them out of the timeline, so that they do not break what went on around them. */
static void add_dips(Search *search, DropRule rule)
{
    const gsize *firsts = search->timeline.firsts;
    g_autoptr(GArray) dips = drops_find_dips(&search->timeline, rule);
    for (guint i = 0; i < dips->len; i++) {
        Dip dip = g_array_index(dips, Dip, i);
        Change change =
            describe_healed(search, sharp_move(MOVE_STEP, dip.at, dip.level, dip.bottom),
                            sharp_move(MOVE_STEP, dip.end, dip.bottom, dip.level));
        gboolean is_a_level = firsts[dip.end] - firsts[dip.at] >= MIN_LEVEL;
        change.p = dip.p;
        change.standing =
            is_a_level && dip.p <= CHANGES_FALSE_ALARMS ? STANDS_ALONE : NEEDS_COMPANY;
        add_change(search, change);
    }
    for (guint i = dips->len; i-- > 0;) {
        Dip dip = g_array_index(dips, Dip, i);
        if (dip.p <= CHANGES_FALSE_ALARMS)
            timeline_remove(&search->timeline, dip.at, dip.end);
    }
}

static DropRule drop_rule(const Search *search, int side)
{
    double least = MAX(MAX(search->rule.scatter, search->timeline.scale.min_noise), FINEST_NOISE);
    KnownNoise known = {least, search->rule.scatter > 0 ? KNOWN_SCATTER_FREEDOM : 0};
    return (DropRule){known, side, least_size(search, side)};
}

/* Most series of a healthy card never stray by as much as would be reported. */
static gboolean is_steady(const Search *search)
{
    double lowest = INFINITY, highest = -INFINITY;
    for (gsize i = 0; i < search->timeline.count; i++) {
        lowest = MIN(lowest, search->timeline.values[i]);
        highest = MAX(highest, search->timeline.values[i]);
    }
    return highest - lowest < least_size(search, 1);
}

static void search_timeline(Search *search)
{
    const Timeline *timeline = &search->timeline;
    gsize newest = MIN(MIN_LEVEL, timeline->count);
    search->latest = median_of(timeline->values + timeline->count - newest, newest);
    /* Where no side is better, a fall stands in for a loss. */
    DropRule rule = drop_rule(search, search->worse_side ? search->worse_side : -1);
    add_dips(search, rule);
    g_autoptr(GArray) moves =
        search->worse_side ? course_find(timeline, rule, &search->deviation)
                           : moves_find(timeline, timeline->count, rule.known, &search->deviation);
    if (moves->len == 0)
        return;
    Move last = move_at(moves, moves->len - 1);
    if (last.kind == MOVE_FRESH)
        search->latest = last.after;
    else
        add_fresh_return(search, moves);
    add_changes(search, moves);
}

void series_search(const DeviceSeries *device, SeriesRule rule, ObservationPool *pool,
                   SpikeRecord *spikes, GArray *changes)
{
    g_auto(Timeline) timeline = timeline_of(device);
    Series series = observation_series(device->figures[0]);
    Search search = {timeline, rule, worse_side(series.metric), .pool = pool, .changes = changes};
    spike_record_add(spikes, series, rule.role, timeline.values, timeline.count);
    if (!is_steady(&search))
        search_timeline(&search);
}
