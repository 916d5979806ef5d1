#include "analysis/verdict/regressions.h"

#include "analysis/statistics.h"
#include "analysis/verdict/rows.h"
#include "analysis/verdict/strays.h"

#include <math.h>

/* How often a comparison in which nothing changed may trip, for a side and for a lone card. */
static const double SIDE_FALSE_ALARMS = 0.005, CARD_FALSE_ALARMS = 0.003;
/* For one row this asks only that its ratio is past the limit. For many, it asks for more than the
 * few that noise would carry there from a tolerable loss. */
static const double PAST_THE_LIMIT = 0.5;
/* A row passes if a loss as large as the limit would look this good no more often. */
static const double FALSE_PASSES = 0.05;

typedef struct {
    json_t *row, *device;
    double chance;
} Card;

struct Regressions {
    double limit;
    GPtrArray *rows;
    /* For each row with an interval: the chance of its loss if there were none, and if the true
     * one were just the limit. */
    GPtrArray *tested;
    GArray *if_none, *if_limit;
    GArray *cards;
    double pairs;
};

Regressions *regressions_new(double limit)
{
    Regressions *regressions = g_new(Regressions, 1);
    *regressions = (Regressions){
        .limit = limit,
        .rows = g_ptr_array_new(),
        .tested = g_ptr_array_new(),
        .if_none = g_array_new(FALSE, FALSE, sizeof(double)),
        .if_limit = g_array_new(FALSE, FALSE, sizeof(double)),
        .cards = g_array_new(FALSE, FALSE, sizeof(Card)),
    };
    return regressions;
}

void regressions_free(Regressions *regressions)
{
    for (guint i = 0; i < regressions->cards->len; i++)
        json_decref(g_array_index(regressions->cards, Card, i).device);
    g_ptr_array_unref(regressions->rows);
    g_ptr_array_unref(regressions->tested);
    g_array_unref(regressions->if_none);
    g_array_unref(regressions->if_limit);
    g_array_unref(regressions->cards);
    g_free(regressions);
}

static void set_gate(json_t *row, const char *state)
{
    json_object_set_new(row, "gate", json_string(state));
}

/* A metric with no better side is held to the limit both ways. */
static double losing_side(const json_t *row, double rise)
{
    return row_worse_side(row) ? row_worse_side(row) : copysign(1, rise);
}

static double sides_tested(const json_t *row)
{
    return row_worse_side(row) ? 1 : 2;
}

static void test_side(Regressions *regressions, json_t *row, const Contrast *contrast)
{
    double side = losing_side(row, contrast_rise(contrast)), loss = side * contrast_rise(contrast);
    double limit = scale_distance(contrast->scale, side * regressions->limit);
    double if_none = MIN(contrast_chance(contrast, loss) * sides_tested(row), 1);
    double if_limit = contrast_chance(contrast, loss - limit);
    g_ptr_array_add(regressions->tested, row);
    g_array_append_val(regressions->if_none, if_none);
    g_array_append_val(regressions->if_limit, if_limit);
    if (1 - if_limit <= FALSE_PASSES || (contrast->error == 0 && loss == 0))
        set_gate(row, "passed");
}

/* One card that throttles barely moves the mean of a rack. */
static void test_cards(Regressions *regressions, json_t *row, const Contrast *contrast)
{
    const Devices *now = &contrast->side, *before = &contrast->baseline;
    g_autofree double *rises = g_new(double, now->count);
    g_autofree double *least_noise = g_new(double, now->count);
    for (gsize i = 0; i < now->count; i++) {
        rises[i] = now->centres[i] - before->centres[i];
        least_noise[i] =
            MAX(sqrt(contrast_run_variance(contrast) * (now->shares[i] + before->shares[i])),
                G_SQRT2 * contrast->scale.least_noise);
    }
    regressions->pairs += (double)now->count;
    g_autoptr(GArray) strays =
        strays_find(rises, least_noise, now->count, CARD_FALSE_ALARMS / regressions->pairs);
    for (guint i = 0; i < strays->len; i++) {
        Stray stray = g_array_index(strays, Stray, i);
        double side = losing_side(row, stray.deviations), rise = rises[stray.index];
        if (side * stray.deviations < 0 || side * rise < 0 ||
            !scale_reaches(contrast->scale, rise, regressions->limit))
            continue;
        json_t *device = json_object_get(json_array_get(contrast->rows, stray.index), "device");
        Card card = {row, json_incref(device), stray.chance * sides_tested(row)};
        g_array_append_val(regressions->cards, card);
    }
}

void regressions_add(Regressions *regressions, json_t *row, const Contrast *contrast,
                     gboolean lacks_data)
{
    if (!contrast && !lacks_data)
        return;
    g_ptr_array_add(regressions->rows, row);
    set_gate(row, "inconclusive");
    if (contrast && contrast->degrees_of_freedom > 0)
        test_side(regressions, row, contrast);
    if (contrast && contrast->paired && contrast->side.count >= STRAYS_LEAST_SAMPLE)
        test_cards(regressions, row, contrast);
    if (lacks_data)
        set_gate(row, "missing");
}

static void mark_sides(const Regressions *regressions)
{
    guint count = regressions->tested->len;
    if (count == 0)
        return;
    const double *if_none = &g_array_index(regressions->if_none, double, 0);
    const double *if_limit = &g_array_index(regressions->if_limit, double, 0);
    double real = discovery_threshold(if_none, count, SIDE_FALSE_ALARMS);
    double large = discovery_threshold(if_limit, count, PAST_THE_LIMIT);
    for (guint i = 0; i < count; i++)
        if (if_none[i] <= real && if_limit[i] <= large)
            set_gate(regressions->tested->pdata[i], "regression");
}

static void mark_cards(const Regressions *regressions)
{
    for (guint i = 0; i < regressions->cards->len; i++) {
        Card card = g_array_index(regressions->cards, Card, i);
        if (card.chance * regressions->pairs > CARD_FALSE_ALARMS)
            continue;
        set_gate(card.row, "regression");
        json_array_append(json_member(card.row, "regressed_devices", json_array), card.device);
    }
}

Tally regressions_decide(Regressions *regressions)
{
    mark_sides(regressions);
    mark_cards(regressions);
    Tally tally = {0};
    for (guint i = 0; i < regressions->rows->len; i++) {
        const json_t *row = regressions->rows->pdata[i];
        const char *state = json_text_at(row, "gate");
        tally.judged += json_is_number(json_object_get(row, "baseline_value"));
        tally.findings += g_str_equal(state, "regression");
        tally.inconclusive += g_str_equal(state, "inconclusive");
        tally.missing += g_str_equal(state, "missing");
    }
    return tally;
}
