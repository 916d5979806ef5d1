#include "analysis/check/check.h"

#include "analysis/check/gather.h"
#include "analysis/check/presence.h"
#include "analysis/check/readings.h"
#include "analysis/check/slot.h"
#include "analysis/select/replaced.h"
#include "base/compare.h"
#include "base/text_set.h"

static gboolean tells_link(const Run *run)
{
    return fields_find(run->properties, "pcie_lanes") != NULL;
}

static gboolean has_readings(const Run *run)
{
    return run->index || tells_link(run);
}

/* A run that does not tell of a fault must not hide it: an import has no readings, and a tool does
 * not load the link to see how wide it is. If none tells, it is the newest of all. */
static const Run *newest_run_that(gboolean (*tells)(const Run *run), const GatheredCard *gathered)
{
    const Run *newest = gathered->newest;
    if (tells(newest))
        return newest;
    gint64 newest_us = NO_START;
    GHashTableIter iter;
    gpointer run, time_us;
    g_hash_table_iter_init(&iter, gathered->runs);
    while (g_hash_table_iter_next(&iter, &run, &time_us)) {
        if (tells(run) && (gint64)GPOINTER_TO_SIZE(time_us) > newest_us) {
            newest = run;
            newest_us = (gint64)GPOINTER_TO_SIZE(time_us);
        }
    }
    return newest;
}

static void judge_figures(CardVerdict *verdict, Fields usual)
{
    gboolean has_limits = FALSE;
    const Observation *without_limits = NULL;
    for (guint i = 0; i < verdict->figures->len; i++) {
        const JudgedFigure *judged = &g_array_index(verdict->figures, JudgedFigure, i);
        judge_figure(&judged->figure, judged->limits, usual, verdict->reasons);
        has_limits |= judged->limits.source == LIMITS_OF_BASELINE;
        if (judged->limits.source == NO_LIMITS && !without_limits)
            without_limits = &judged->figure;
    }
    if (has_limits || reasons_conclude(verdict->reasons) >= CARD_UNKNOWN)
        return;
    if (!verdict->baseline)
        reasons_add(verdict->reasons, (Reason){CARD_UNKNOWN},
                    "no baseline has this model; `gpufarm baseline create` learns one");
    else if (without_limits)
        reasons_add(verdict->reasons, (Reason){CARD_UNKNOWN}, "the baseline lacks version %s of %s",
                    without_limits->point->version, without_limits->point->benchmark);
    else
        reasons_add(verdict->reasons, (Reason){CARD_UNKNOWN},
                    "it has no figure that the baseline has; run the suite `health`");
}

/* `cards` has a Card for each of its recent runs, and for the newest run with readings. */
static void judge_device(const Checker *checker, const GatheredCard *gathered, GHashTable *cards)
{
    CardVerdict *verdict = gathered->verdict;
    const Baseline *baseline = checker->options->baseline;
    const Pb__BaselineModel *model = baseline_model(&baseline, gathered->newest->model);
    Fields usual = model ? FIELDS_OF(model, usual) : (Fields){0};
    verdict->baseline = model ? pool_text(checker->source->pool, baseline->content->name) : NULL;
    verdict->card = *(const Card *)g_hash_table_lookup(cards, gathered->newest);
    const Card *state = g_hash_table_lookup(cards, newest_run_that(has_readings, gathered));
    judge_state(state, newest_run_that(tells_link, gathered), usual, verdict->reasons);
    g_autoptr(GPtrArray) recent = g_ptr_array_new();
    add_recent_runs(gathered, recent);
    for (guint i = 0; i < recent->len; i++)
        judge_events(g_hash_table_lookup(cards, recent->pdata[i]),
                     g_hash_table_contains(checker->users_runs, recent->pdata[i]),
                     verdict->reasons);
    judge_figures(verdict, usual);
}

/* A host is judged only by a baseline that has figures of it, such as an all-reduce. */
static gboolean is_plain_host(gpointer device G_GNUC_UNUSED, gpointer data,
                              gpointer unused G_GNUC_UNUSED)
{
    const GatheredCard *gathered = data;
    return gathered->newest->kind == ON_HOST && gathered->verdict->figures->len == 0;
}

static gboolean judge_devices(Checker *checker, GError **error)
{
    g_hash_table_foreach_remove(checker->devices, is_plain_host, NULL);
    g_autoptr(GPtrArray) devices = text_table_values(checker->devices);
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (guint i = 0; i < devices->len; i++) {
        add_recent_runs(devices->pdata[i], runs);
        g_ptr_array_add(runs, (gpointer)newest_run_that(has_readings, devices->pdata[i]));
    }
    g_autoptr(GHashTable) cards = cards_identify(checker->source, runs, error);
    for (guint i = 0; cards && i < devices->len; i++)
        judge_device(checker, devices->pdata[i], cards);
    return cards != NULL;
}

static void judge_known_card(Checker *checker, FleetCard known, gboolean is_about_now)
{
    gboolean has_results = g_hash_table_contains(checker->devices, known.device);
    if (g_strcmp0(known.obstacle, "replaced") == 0) {
        if (leaves_out_replaced(checker->options->filter))
            checker->replaced += g_hash_table_remove(checker->devices, known.device);
        return;
    }
    known.obstacle = is_about_now ? known.obstacle : NULL;
    if (!has_results && g_strcmp0(known.obstacle, "drained") == 0)
        return;
    CardVerdict *verdict = gathered_card(checker, known.device)->verdict;
    if (!has_results)
        verdict->card =
            (Card){known.device, known.model, known.host, known.pci, known.serial, known.index};
    judge_presence(&known, has_results, verdict);
}

/* The fleet is as it is now. It does not say who should have a tag, or results in the past. */
static gboolean judge_fleet(Checker *checker, GError **error)
{
    const Filter *filter = checker->options->filter;
    gboolean has_job = filter->conditions[DIMENSION_job] != NULL;
    gboolean is_about_now =
        !has_job && !filter->conditions[DIMENSION_tag] && filter->period.until_us == NO_END;
    if (!is_about_now && !has_job)
        return TRUE;
    g_autoptr(GArray) fleet = g_array_new(FALSE, FALSE, sizeof(FleetCard));
    if (!checker->source->methods->read_fleet(checker->source, filter, fleet, error))
        return FALSE;
    for (guint i = 0; i < fleet->len; i++)
        judge_known_card(checker, g_array_index(fleet, FleetCard, i), is_about_now);
    return TRUE;
}

static gboolean judge_slots(const Checker *checker, GError **error)
{
    g_autoptr(GPtrArray) devices = text_table_values(checker->devices);
    for (guint i = 0; i < devices->len; i++) {
        const GatheredCard *gathered = devices->pdata[i];
        if (gathered->newest && !blame_slot(checker->source, checker->options->baseline,
                                            gathered->newest, gathered->verdict, error))
            return FALSE;
    }
    return TRUE;
}

static int worst_first(gconstpointer left, gconstpointer right)
{
    const CardVerdict *a = *(CardVerdict *const *)left, *b = *(CardVerdict *const *)right;
    int order = COMPARE(b->status, a->status);
    order = order ? order : COMPARE(b->is_absent, a->is_absent);
    return order ? order : card_compare(&a->card, &b->card);
}

static void conclude(Checker *checker, Check *check)
{
    g_autoptr(GPtrArray) devices = text_table_values(checker->devices);
    Tally *tally = &check->gate.tally;
    for (guint i = 0; i < devices->len; i++) {
        CardVerdict *verdict = g_steal_pointer(&((GatheredCard *)devices->pdata[i])->verdict);
        verdict->status = reasons_conclude(verdict->reasons);
        g_ptr_array_add(check->cards, verdict);
        check->absent += verdict->is_absent;
        tally->judged += !verdict->is_absent;
        tally->findings += verdict->status == CARD_FAIL;
        tally->missing += verdict->status == CARD_UNKNOWN;
    }
    gint64 never_seen = MAX(checker->options->expect - devices->len, 0);
    check->absent += never_seen;
    tally->missing += never_seen;
    g_ptr_array_sort(check->cards, worst_first);
}

Check *check_cards(ObservationSource *source, const CheckOptions *options, GError **error)
{
    g_autoptr(GHashTable) devices =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, gathered_card_free);
    g_autoptr(Coverage) coverage = coverage_new(options->filter, source->pool);
    g_autoptr(GHashTable) users_runs = g_hash_table_new(NULL, NULL);
    Checker checker = {source, options, devices, users_runs};
    if (!gather_results(&checker, coverage, error))
        return NULL;
    if (!judge_devices(&checker, error) || !judge_fleet(&checker, error))
        return NULL;
    if (!options->ignores_slots && !judge_slots(&checker, error))
        return NULL;

    g_autoptr(Check) check = g_new(Check, 1);
    *check = (Check){g_ptr_array_new_with_free_func(card_verdict_free),
                     .replaced = checker.replaced, .gate = gate_new(GATE_ON, "failing card")};
    conclude(&checker, check);
    if (!check_row_count(check->cards->len, error) ||
        !caveats_gather(&check->caveats, source, options->filter, coverage, check->cards->len,
                        error))
        return NULL;
    if (!gate_decide(&check->gate, source, options->filter, &check->caveats, error))
        return NULL;
    return g_steal_pointer(&check);
}

void check_free(Check *check)
{
    g_ptr_array_unref(check->cards);
    caveats_clear(&check->caveats);
    gate_clear(&check->gate);
    g_free(check);
}
