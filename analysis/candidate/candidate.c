/* The statistics are those of `compare`, which is shown each pair as one series in two groups. */
#include "analysis/candidate/candidate.h"

#include "analysis/order.h"
#include "analysis/role.h"
#include "analysis/select/rules.h"
#include "base/wire.h"
#include "record/memory_source.h"

#include <math.h>
#include <string.h>

typedef gboolean (*ObservationTest)(const Observation *observation);

static gboolean passes(gconstpointer observation, gconstpointer test)
{
    return (*(const ObservationTest *)test)(observation);
}

static const Observation *first_that(ObservationTest test, const Pair *pair, int side)
{
    GPtrArray *observations = pair->observations[side];
    guint index;
    gboolean found = g_ptr_array_find_with_equal_func(observations, &test, passes, &index);
    return found ? observations->pdata[index] : NULL;
}

static gboolean has_failed(const Observation *observation)
{
    return observation->status == FAILED;
}

static gboolean was_skipped(const Observation *observation)
{
    return observation->status == UNSUPPORTED;
}

static gboolean was_measured(const Observation *observation)
{
    return observation->status == MEASURED;
}

static const char *describe_gap(ObservationPool *pool, const Pair *pair, int side)
{
    const char *name = GATE_TAG_VALUES[side];
    if (pair->observations[side]->len == 0)
        return pool_take_text(pool, g_strconcat("the ", name, " has no such point", NULL));
    const Observation *gap = first_that(has_failed, pair, side);
    gap = gap ? gap : first_that(was_skipped, pair, side);
    const char *cause = gap ? gap->reason : "measured only beside another process";
    return pool_take_text(pool, g_strconcat("the ", name, ": ", cause, NULL));
}

/* Returns FALSE if both have figures to compare. */
static gboolean judge_gaps(CandidateRow *row, ObservationPool *pool)
{
    const Pair *pair = row->pair;
    const Observation *wrong = first_that(is_wrong_output, pair, CANDIDATE);
    if (wrong) {
        *row = (CandidateRow){pair, .state = CANDIDATE_WRONG, .reason = wrong->reason};
        return TRUE;
    }
    for (int side = BASE; side < BOTH; side++) {
        gboolean counts = first_that(figure_counts, pair, side) != NULL;
        if (first_that(has_failed, pair, side) ||
            (first_that(was_measured, pair, side) && !counts)) {
            *row = (CandidateRow){pair, NULL, CANDIDATE_MISSING, describe_gap(pool, pair, side)};
            return TRUE;
        }
    }
    gboolean has_base = first_that(figure_counts, pair, BASE) != NULL;
    /* If only one of its runs was skipped, that may be the one that compares outputs. */
    if (!first_that(figure_counts, pair, CANDIDATE) ||
        (has_base && first_that(was_skipped, pair, CANDIDATE)))
        *row = (CandidateRow){pair, NULL, has_base ? CANDIDATE_MISSING : CANDIDATE_SKIPPED,
                              describe_gap(pool, pair, CANDIDATE)};
    else if (!has_base)
        *row = (CandidateRow){pair, NULL, CANDIDATE_NEW, describe_gap(pool, pair, BASE)};
    return row->reason != NULL;
}

/* A kernel's throughputs only restate its two times, and move with the spec's own count of work. */
static gboolean is_judged(const Observation *figure, const Filter *filter)
{
    if (filter->conditions[DIMENSION_metric])
        return filter_passes_metric(filter, figure->metric);
    if (is_users_kernel(figure->point->benchmark) && figure->metric->better == HIGHER)
        return FALSE;
    return series_role(observation_series(figure), filter) != ROLE_COUNT;
}

/* Its place among the pairs is the one parameter, so that its figures meet and no others. */
static void add_as_series(ObservationSource *paired, const Pair *pair, guint place,
                          const Filter *filter)
{
    g_autoptr(Arena) arena = arena_new();
    Pb__Field *param = field_new_integer(arena, "pair", place);
    Point shared = *pair->points[CANDIDATE];
    shared.params = (Fields){&param, 1};
    const Point *point = pool_point(paired->pool, &shared, NULL);
    for (int side = BASE; side < BOTH; side++) {
        for (guint i = 0; i < pair->observations[side]->len; i++) {
            Observation figure = *(const Observation *)pair->observations[side]->pdata[i];
            if (!figure_counts(&figure) || !is_judged(&figure, filter))
                continue;
            figure.point = point;
            memory_source_append(paired, &figure);
        }
    }
}

static const Observation *first_figure(const Pair *pair, int side, const char *metric)
{
    for (guint i = 0; i < pair->observations[side]->len; i++) {
        const Observation *figure = pair->observations[side]->pdata[i];
        if (was_measured(figure) && figure->metric->name == metric)
            return figure;
    }
    return NULL;
}

static char *describe_resources(const Pair *pair)
{
    const Point *point = pair->points[CANDIDATE];
    GString *text = g_string_new(NULL);
    for (guint i = 0; is_users_kernel(point->benchmark) && i < point->benchmark_metrics->len; i++) {
        const Metric *metric = point->benchmark_metrics->pdata[i];
        const Observation *from = first_figure(pair, BASE, metric->name);
        const Observation *to = first_figure(pair, CANDIDATE, metric->name);
        if (from && to && from->value != to->value &&
            series_role(observation_series(to), NULL) == ROLE_COUNT)
            g_string_append_printf(text, "%s%s %g -> %g", text->len ? "; " : "", metric->name,
                                   from->value, to->value);
    }
    return g_string_free(text, text->len == 0);
}

/* A kernel's own check leaves the same fact, so only the candidate's first run tells. */
static gboolean outputs_agree(const Pair *pair)
{
    return fields_find(first_that(was_measured, pair, CANDIDATE)->facts, "output") != NULL;
}

/* One stray run widens an interval for good, and must not let a loss pass. */
static gboolean looks_past_limit(const CompareRow *ratio, double limit)
{
    int side = worse_side(ratio->series.metric);
    double loss = side ? side * (ratio->ratio - 1) : fabs(ratio->ratio - 1);
    return loss >= limit;
}

static CandidateRow with_ratio(CandidateRow row, const CompareRow *ratio, double limit,
                               ObservationPool *pool)
{
    static const CandidateState STATES[] = {
        [ROW_PASSED] = CANDIDATE_PASSED,         [ROW_INCONCLUSIVE] = CANDIDATE_INCONCLUSIVE,
        [ROW_SUSPECT] = CANDIDATE_SUSPECT,       [ROW_MISSING] = CANDIDATE_MISSING,
        [ROW_REGRESSION] = CANDIDATE_REGRESSION,
    };
    row.ratio = ratio;
    row.state = ratio->verdict == VERDICT_UNMATCHED ? CANDIDATE_NEW : STATES[ratio->state];
    row.reason = ratio->reason;
    if (row.state == CANDIDATE_INCONCLUSIVE && looks_past_limit(ratio, limit))
        row.state = CANDIDATE_SUSPECT;
    if (!row.reason && ratio->missing_devices > 0)
        row.reason = "a card has figures of the base alone";
    if (ratio->devices > 1 && row_names_cards(ratio))
        row.reason = pool_take_text(
            pool,
            g_strconcat("on ", g_array_index(ratio->slow_cards, SlowCard, 0).run->device, NULL));
    return row;
}

static int in_reading_order(gconstpointer left, gconstpointer right)
{
    const Pair *a = ((const CandidateRow *)left)->pair, *b = ((const CandidateRow *)right)->pair;
    const char *benchmark = pair_point(a)->benchmark;
    int order = strcmp(benchmark, pair_point(b)->benchmark);
    order = order ? order : strcmp(a->model, b->model);
    return order ? order : params_order(benchmark, pair_point(a)->params, pair_point(b)->params);
}

static void conclude(CandidateVerdict *verdict, GateMode mode)
{
    gsize *counts = verdict->counts;
    for (guint i = 0; i < verdict->rows->len; i++)
        counts[g_array_index(verdict->rows, CandidateRow, i).state]++;
    gsize doubts = counts[CANDIDATE_SUSPECT] + counts[CANDIDATE_INCONCLUSIVE];
    gsize obstacles =
        counts[CANDIDATE_MISSING] + (mode == GATE_STRICT ? doubts : counts[CANDIDATE_SUSPECT]);
    if (counts[CANDIDATE_WRONG] + counts[CANDIDATE_REGRESSION] > 0)
        verdict->outcome = GATE_TRIPPED;
    else if (obstacles > 0 || counts[CANDIDATE_PASSED] + doubts == 0)
        verdict->outcome = GATE_INCOMPLETE;
    verdict->is_settled = verdict->outcome == GATE_TRIPPED || doubts == 0;
}

CandidateVerdict *candidate_judge(const GArray *observations, const Filter *filter, double limit,
                                  GateMode mode, GError **error)
{
    g_autoptr(CandidateVerdict) verdict = g_new(CandidateVerdict, 1);
    *verdict = (CandidateVerdict){g_array_new(FALSE, FALSE, sizeof(CandidateRow)),
                                  .pairs = pairs_find(observations), .paired = memory_source_new()};
    ObservationPool *pool = verdict->paired->pool;
    for (guint i = 0; i < verdict->pairs->len; i++) {
        CandidateRow row = {verdict->pairs->pdata[i]};
        if (judge_gaps(&row, pool))
            g_array_append_val(verdict->rows, row);
        else
            add_as_series(verdict->paired, row.pair, i, filter);
    }

    CompareOptions options = {filter, grouping_by(DIMENSION(tag)), GATE_TAG_VALUES[BASE],
                              .gate = mode, .limit = limit};
    options.grouping.key = GATE_TAG;
    verdict->comparison = compare(verdict->paired, &options, error);
    if (!verdict->comparison)
        return NULL;
    for (guint i = 0; i < verdict->comparison->rows->len; i++) {
        const CompareRow *ratio = verdict->comparison->rows->pdata[i];
        if (ratio->verdict == VERDICT_BASELINE)
            continue;
        const Pair *pair = verdict->pairs->pdata[ratio->series.point->params.items[0]->integer];
        CandidateRow row = {pair, .outputs_agree = outputs_agree(pair),
                            .resources = pool_take_text(pool, describe_resources(pair))};
        row = with_ratio(row, ratio, limit, pool);
        g_array_append_val(verdict->rows, row);
    }
    g_array_sort(verdict->rows, in_reading_order);
    conclude(verdict, mode);
    return g_steal_pointer(&verdict);
}

void candidate_verdict_free(CandidateVerdict *verdict)
{
    g_clear_pointer(&verdict->comparison, comparison_free);
    source_free(verdict->paired);
    g_ptr_array_unref(verdict->pairs);
    g_array_unref(verdict->rows);
    g_free(verdict);
}
