#include "analysis/compare/regressions.h"

#include "analysis/compare/card_losses.h"
#include "analysis/compare/typical_noise.h"
#include "analysis/provenance.h"
#include "analysis/role.h"
#include "base/statistics.h"

#include <math.h>

/* How often a comparison in which nothing changed may trip, for a group and for a lone card, and
 * how often each of those may be suspect. */
static const double GROUP_FALSE_ALARMS = 0.005, CARD_FALSE_ALARMS = 0.003, FALSE_SUSPECTS = 0.002;
/* False discovery rate for the test that a loss exceeds the limit. With one row, any ratio past the
 * limit meets it. */
static const double PAST_LIMIT_DISCOVERY_RATE = 0.5;
/* A row passes if a loss as large as the limit would look this good no more often. */
static const double FALSE_PASSES = 0.05;
/* A few other cards tell the noise only roughly, so one card is suspect from this far out. */
static const double SUSPECT_CARD_DEVIATIONS = 5;
/* Student's distribution is the normal one from here on. */
static const double ENDLESS_FREEDOM = 1e4;

/* What it takes for a loss past the limit to hold the gate. */
typedef enum {
    HOLDS_IF_CONFIRMED,    /* a figure that only informs */
    HOLDS_IF_BEYOND_NOISE, /* one that matters */
    HOLDS_ALWAYS,          /* a card's health */
} Weight;

typedef struct {
    CompareRow *row;
    Weight weight;
    gboolean is_health, has_known_scatter;
    double cards;
    /* On the series' scale, where more is worse. */
    double loss, limit, error, degrees_of_freedom;
} GroupTest;

typedef struct {
    guint group; /* its GroupTest */
    CardLoss loss;
    SlowCard card;
} CardTest;

struct Regressions {
    const CompareOptions *options;
    ObservationPool *pool;
    GPtrArray *rows, *rows_lacking_data;
    GArray *groups, *cards;
    double cards_tested;
    TypicalNoise *typical;
};

Regressions *regressions_new(const CompareOptions *options, ObservationPool *pool)
{
    Regressions *regressions = g_new(Regressions, 1);
    *regressions = (Regressions){
        .options = options,
        .pool = pool,
        .rows = g_ptr_array_new(),
        .rows_lacking_data = g_ptr_array_new(),
        .groups = g_array_new(FALSE, FALSE, sizeof(GroupTest)),
        .cards = g_array_new(FALSE, FALSE, sizeof(CardTest)),
        .typical = typical_noise_new(),
    };
    return regressions;
}

void regressions_free(Regressions *regressions)
{
    g_ptr_array_unref(regressions->rows);
    g_ptr_array_unref(regressions->rows_lacking_data);
    g_array_unref(regressions->groups);
    g_array_unref(regressions->cards);
    typical_noise_free(regressions->typical);
    g_free(regressions);
}

gboolean regressions_cover(const Regressions *regressions, Series series)
{
    if (regressions->options->only_worse && series.metric->better == NEITHER)
        return FALSE;
    return series_role(series, regressions->options->filter) != ROLE_COUNT;
}

/* Whoever picks benchmarks or metrics says that they matter. */
static Weight weight_of(SeriesRole role, const Filter *filter)
{
    gboolean is_picked =
        filter->conditions[DIMENSION_benchmark] || filter->conditions[DIMENSION_metric];
    if (role == ROLE_SPEED && !is_picked)
        return HOLDS_IF_CONFIRMED;
    return role == ROLE_HEALTH ? HOLDS_ALWAYS : HOLDS_IF_BEYOND_NOISE;
}

static double sides_tested(const CompareRow *row)
{
    return worse_side(row->series.metric) ? 1 : 2;
}

static double chance_of(double distance, double noise, double degrees_of_freedom)
{
    if (degrees_of_freedom == 0)
        return 1;
    return student_tail(distance == 0 ? 0 : distance / noise, degrees_of_freedom);
}

static SlowCard describe_card(const Regressions *regressions, const Contrast *contrast,
                              CardLoss loss)
{
    const Observation *newest = device_at(contrast->devices, loss.index)->figures[0];
    Provenance to = provenance_of(newest);
    Provenance from =
        contrast->paired
            ? provenance_of(device_at(contrast->baseline_devices, loss.index)->figures[0])
            : provenance_usual(contrast->baseline_devices);
    double centre = contrast->own.centres[loss.index];
    char *differs = provenance_changes(&from, &to, grouping_name(&regressions->options->grouping));
    return (SlowCard){newest->run, scale_value(contrast->scale, centre),
                      scale_value(contrast->scale, centre - loss.rise),
                      pool_take_text(regressions->pool, differs)};
}

static void add_tests(Regressions *regressions, CompareRow *row, const Contrast *contrast)
{
    const CompareOptions *options = regressions->options;
    SeriesRole role = series_role(row->series, options->filter);
    double rise = contrast_rise(contrast), cards = (double)contrast->own.count;
    /* A metric with no better side is held to the limit both ways. */
    int side = worse_side(row->series.metric);
    double losing = side ? side : copysign(1, rise);
    GroupTest test = {
        .row = row,
        .weight = weight_of(role, options->filter),
        .is_health = role == ROLE_HEALTH || role == ROLE_HOST_LINK,
        .has_known_scatter = contrast->known.runs > 0,
        .cards = cards,
        .loss = losing * rise,
        .limit = scale_distance(contrast->scale, losing * options->limit),
        .error = contrast->error,
        .degrees_of_freedom = contrast->degrees_of_freedom,
    };
    if (1 - chance_of(test.loss - test.limit, test.error, test.degrees_of_freedom) <=
            FALSE_PASSES &&
        test.degrees_of_freedom > 0)
        row->state = ROW_PASSED;

    /* Another driver puts buffers on other pages. That moves such a figure as another card would,
     * and all cards alike. */
    double least_noise = contrast->known.runs;
    if (test.weight == HOLDS_IF_CONFIRMED) {
        least_noise = MAX(least_noise, contrast->known.cards);
        test.error = MAX(test.error, contrast->known.cards);
    }
    if (!test.has_known_scatter)
        typical_noise_add(regressions->typical, contrast, side ? test.loss : rise);

    g_autoptr(GArray) losses = card_losses_find(contrast, side, options->limit, least_noise);
    for (guint i = 0; i < losses->len; i++) {
        CardLoss loss = g_array_index(losses, CardLoss, i);
        CardTest card = {regressions->groups->len, loss,
                         describe_card(regressions, contrast, loss)};
        g_array_append_val(regressions->cards, card);
    }
    regressions->cards_tested += cards;
    g_array_append_val(regressions->groups, test);
}

void regressions_add(Regressions *regressions, CompareRow *row, const Contrast *contrast,
                     gboolean lacks_data)
{
    if (!contrast && !lacks_data)
        return;
    g_ptr_array_add(regressions->rows, row);
    row->state = ROW_INCONCLUSIVE;
    if (contrast)
        add_tests(regressions, row, contrast);
    if (lacks_data)
        g_ptr_array_add(regressions->rows_lacking_data, row);
}

static void raise_state(CompareRow *row, RowState state)
{
    row->state = MAX(row->state, state);
}

/* Health figures are tested apart, so that the thousands of others do not blunt them. */
static void confirm_groups(const Regressions *regressions, gboolean health)
{
    gsize count = 0, most = regressions->groups->len;
    g_autofree CompareRow **rows = g_new(CompareRow *, most);
    g_autofree double *p_if_no_loss = g_new(double, most);
    g_autofree double *p_if_at_limit = g_new(double, most);
    for (gsize i = 0; i < most; i++) {
        GroupTest test = g_array_index(regressions->groups, GroupTest, i);
        if (test.is_health != health || test.degrees_of_freedom == 0)
            continue;
        rows[count] = test.row;
        p_if_no_loss[count] = MIN(
            sides_tested(test.row) * chance_of(test.loss, test.error, test.degrees_of_freedom), 1);
        p_if_at_limit[count++] =
            chance_of(test.loss - test.limit, test.error, test.degrees_of_freedom);
    }
    if (count == 0)
        return;
    double real = discovery_threshold(p_if_no_loss, count, GROUP_FALSE_ALARMS);
    double large = discovery_threshold(p_if_at_limit, count, PAST_LIMIT_DISCOVERY_RATE);
    for (gsize i = 0; i < count; i++)
        if (p_if_no_loss[i] <= real && p_if_at_limit[i] <= large)
            raise_state(rows[i], ROW_REGRESSION);
}

/* How far noise carries one of so many tests, as far as the figures at hand can tell. */
typedef struct {
    double deviations; /* of the noise that the series itself shows */
    double distance;   /* for one card, by the noise that is typical of the others */
} Reach;

static Reach reach_among(const Regressions *regressions, double tests)
{
    double chance = FALSE_SUSPECTS / MAX(tests, 1);
    return (Reach){student_quantile(1 - 2 * chance, ENDLESS_FREEDOM),
                   typical_noise_reach(regressions->typical, chance)};
}

static void suspect_groups(const Regressions *regressions)
{
    Reach reach = reach_among(regressions, regressions->groups->len);
    for (guint i = 0; i < regressions->groups->len; i++) {
        GroupTest test = g_array_index(regressions->groups, GroupTest, i);
        double typical = test.has_known_scatter ? 0 : reach.distance / sqrt(test.cards);
        gboolean is_beyond_noise = test.loss >= MAX(reach.deviations * test.error, typical);
        if (test.loss > 0 && test.loss >= test.limit &&
            (test.weight == HOLDS_ALWAYS ||
             (test.weight == HOLDS_IF_BEYOND_NOISE && is_beyond_noise)))
            raise_state(test.row, ROW_SUSPECT);
    }
}

static RowState judge_card(const Regressions *regressions, CardTest card, GroupTest group,
                           Reach reach)
{
    double loss = fabs(card.loss.rise);
    double p =
        sides_tested(group.row) * chance_of(loss, card.loss.noise, card.loss.degrees_of_freedom);
    if (p * regressions->cards_tested <= CARD_FALSE_ALARMS)
        return ROW_REGRESSION;
    if (group.weight == HOLDS_ALWAYS && group.row->paired)
        return ROW_SUSPECT;
    double noise_reach = MAX(MAX(reach.deviations, SUSPECT_CARD_DEVIATIONS) * card.loss.noise,
                             group.has_known_scatter ? 0 : reach.distance);
    return group.weight != HOLDS_IF_CONFIRMED && loss >= noise_reach ? ROW_SUSPECT : ROW_PASSED;
}

static void judge_cards(const Regressions *regressions)
{
    Reach reach = reach_among(regressions, regressions->cards_tested);
    for (guint i = 0; i < regressions->cards->len; i++) {
        CardTest card = g_array_index(regressions->cards, CardTest, i);
        GroupTest group = g_array_index(regressions->groups, GroupTest, card.group);
        /* The only card has been tested as its group. */
        card.card.state =
            group.cards == 1 ? group.row->state : judge_card(regressions, card, group, reach);
        if (card.card.state < ROW_SUSPECT)
            continue;
        raise_state(group.row, card.card.state);
        g_array_append_val(group.row->slow_cards, card.card);
    }
}

Tally regressions_decide(Regressions *regressions)
{
    confirm_groups(regressions, TRUE);
    confirm_groups(regressions, FALSE);
    suspect_groups(regressions);
    judge_cards(regressions);
    for (guint i = 0; i < regressions->rows_lacking_data->len; i++)
        raise_state(regressions->rows_lacking_data->pdata[i], ROW_MISSING);

    Tally tally = {0};
    for (guint i = 0; i < regressions->rows->len; i++) {
        const CompareRow *row = regressions->rows->pdata[i];
        tally.judged += isfinite(row->baseline_value) != 0;
        tally.findings += row->state == ROW_REGRESSION;
        tally.suspect += row->state == ROW_SUSPECT;
        tally.inconclusive += row->state == ROW_INCONCLUSIVE;
        tally.missing += row->state == ROW_MISSING;
    }
    return tally;
}
