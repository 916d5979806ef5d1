#include "analysis/check/check.h"

#include "analysis/baseline/library.h"
#include "analysis/check/failures.h"
#include "analysis/check/presence.h"
#include "analysis/check/readings.h"
#include "analysis/check/slot.h"
#include "analysis/role.h"
#include "analysis/select/replaced.h"
#include "base/compare.h"
#include "base/text_set.h"
#include "catalogue/program.h"

/* Events and failures count only within this time before a card's newest result. */
static const gint64 RECENT_US = G_TIME_SPAN_DAY;

typedef struct {
    const char *version;
    gint64 time_us;
} LastFigure;

/* What is gathered of one device. */
typedef struct {
    CardVerdict *verdict;
    const Run *newest;
    GHashTable *runs;       /* the time of a result of each */
    GHashTable *benchmarks; /* the LastFigure of each */
} Evidence;

typedef struct {
    ObservationSource *source;
    const CheckOptions *options;
    GHashTable *devices;    /* Evidence by UUID */
    GHashTable *users_runs; /* the set of Runs of users' kernels and programs */
    gint64 replaced;
} Checker;

static CardVerdict *card_verdict_new(void)
{
    CardVerdict *verdict = g_new(CardVerdict, 1);
    *verdict = (CardVerdict){.time_us = NO_START,
                             .reasons = reasons_new(),
                             .figures = g_array_new(FALSE, FALSE, sizeof(JudgedFigure))};
    return verdict;
}

static void card_verdict_free(gpointer data)
{
    CardVerdict *verdict = data;
    g_array_unref(verdict->reasons);
    g_array_unref(verdict->figures);
    g_free(verdict);
}

static void evidence_free(gpointer data)
{
    Evidence *evidence = data;
    g_clear_pointer(&evidence->verdict, card_verdict_free);
    g_hash_table_unref(evidence->runs);
    g_hash_table_unref(evidence->benchmarks);
    g_free(evidence);
}

static Evidence *evidence_on(Checker *checker, const char *device)
{
    Evidence *evidence = g_hash_table_lookup(checker->devices, device);
    if (!evidence) {
        evidence = g_new(Evidence, 1);
        *evidence = (Evidence){card_verdict_new(), NULL, g_hash_table_new(NULL, NULL),
                               g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        g_hash_table_insert(checker->devices, (gpointer)device, evidence);
    }
    return evidence;
}

static CardVerdict *note_result(Checker *checker, const Observation *result)
{
    Evidence *evidence = evidence_on(checker, result->run->device);
    if (result->time_us > evidence->verdict->time_us) {
        evidence->verdict->time_us = result->time_us;
        evidence->newest = result->run;
    }
    g_hash_table_insert(evidence->runs, (gpointer)result->run, GSIZE_TO_POINTER(result->time_us));
    const char *benchmark = result->point->benchmark;
    if (is_users_kernel(benchmark) || g_str_has_prefix(benchmark, PROGRAM_OFFER "."))
        g_hash_table_add(checker->users_runs, (gpointer)result->run);
    return evidence->verdict;
}

static gboolean same_but_for_version(const Observation *a, const Observation *b)
{
    return a->metric->name == b->metric->name && a->point->benchmark == b->point->benchmark &&
           fields_compare(a->point->params, b->point->params) == 0;
}

/* Of a series in several method versions, the newest figure stands. */
static void keep_figure(GArray *figures, JudgedFigure judged)
{
    JudgedFigure *last =
        figures->len ? &g_array_index(figures, JudgedFigure, figures->len - 1) : NULL;
    if (!last || !same_but_for_version(&last->figure, &judged.figure))
        g_array_append_val(figures, judged);
    else if (judged.figure.time_us > last->figure.time_us)
        *last = judged;
}

static void note_version(Evidence *evidence, const Observation *figure)
{
    gpointer benchmark = (gpointer)figure->point->benchmark;
    const LastFigure *last = g_hash_table_lookup(evidence->benchmarks, benchmark);
    LastFigure own = {figure->point->version, figure->time_us};
    if (!last || own.time_us > last->time_us)
        g_hash_table_insert(evidence->benchmarks, benchmark, g_memdup2(&own, sizeof own));
}

/* The benchmark has since been measured in another version, so this gap will never be filled. */
static gboolean is_superseded(const Evidence *evidence, const Observation *gap)
{
    const LastFigure *last = g_hash_table_lookup(evidence->benchmarks, gap->point->benchmark);
    return last && last->time_us > gap->time_us && last->version != gap->point->version;
}

static gboolean gather_figure(Checker *checker, const Observation *figure, SeriesRole role,
                              GError **error)
{
    CardVerdict *verdict = note_result(checker, figure);
    note_version(evidence_on(checker, figure->run->device), figure);
    gint64 library = role == ROLE_HEALTH ? figure_library(checker->source, figure, error) : 0;
    if (library < 0)
        return FALSE;
    Limits limits = limits_for(checker->options->baseline, figure, library);
    if (checker->options->shared_host || fields_find(figure->run->tags, SHARED_HOST_TAG))
        limits = limits_on_shared_host(limits, figure);
    if (limits.source != NO_LIMITS || role == ROLE_HEALTH || role == ROLE_HOST_LINK)
        keep_figure(verdict->figures, (JudgedFigure){*figure, limits});
    return TRUE;
}

static gboolean gather_family(const GroupSeries *family, gsize count, gpointer data, GError **error)
{
    SeriesRole role = series_role(family->series, NULL);
    for (const GroupSeries *series = family; series < family + count; series++) {
        for (gsize i = 0; i < series->devices->len; i++) {
            const DeviceSeries *device = device_at(series->devices, i);
            if (device->runs > 0 && !gather_figure(data, device->figures[0], role, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean is_recent(const Evidence *evidence, gint64 time_us)
{
    return time_us >= evidence->verdict->time_us - RECENT_US;
}

/* A retry that goes well does not undo an Xid or a wrong bit. */
static void judge_failures(Checker *checker, const GArray *gaps, const GArray *past_failures)
{
    for (guint i = 0; i < gaps->len; i++)
        note_result(checker, &g_array_index(gaps, Observation, i));
    for (guint i = 0; i < gaps->len; i++) {
        const Observation *gap = &g_array_index(gaps, Observation, i);
        const Evidence *evidence = evidence_on(checker, gap->run->device);
        if (!is_superseded(evidence, gap))
            judge_gap(gap, is_recent(evidence, gap->time_us), evidence->verdict->reasons);
        else if (is_recent(evidence, gap->time_us))
            judge_failure(gap, evidence->verdict->reasons);
    }
    for (guint i = 0; i < past_failures->len; i++) {
        const Observation *failure = &g_array_index(past_failures, Observation, i);
        if (is_recent(evidence_on(checker, failure->run->device), failure->time_us))
            judge_failure(failure, note_result(checker, failure)->reasons);
    }
}

static gboolean gather_results(Checker *checker, Coverage *coverage, GError **error)
{
    Selection selection = {checker->options->filter, grouping_by(DIMENSION(model)),
                           examples_if_named(checker->source), 1};
    if (!select_series(checker->source, &selection, coverage, gather_family, checker, error))
        return FALSE;
    judge_failures(checker, coverage_gaps(coverage), coverage_past_failures(coverage));
    return TRUE;
}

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
static const Run *newest_run_that(gboolean (*tells)(const Run *run), const Evidence *evidence)
{
    const Run *newest = evidence->newest;
    if (tells(newest))
        return newest;
    gint64 newest_us = NO_START;
    GHashTableIter iter;
    gpointer run, time_us;
    g_hash_table_iter_init(&iter, evidence->runs);
    while (g_hash_table_iter_next(&iter, &run, &time_us)) {
        if (tells(run) && (gint64)GPOINTER_TO_SIZE(time_us) > newest_us) {
            newest = run;
            newest_us = (gint64)GPOINTER_TO_SIZE(time_us);
        }
    }
    return newest;
}

static void add_recent_runs(const Evidence *evidence, GPtrArray *runs)
{
    GHashTableIter iter;
    gpointer run, time_us;
    g_hash_table_iter_init(&iter, evidence->runs);
    while (g_hash_table_iter_next(&iter, &run, &time_us))
        if (run == evidence->newest || is_recent(evidence, (gint64)GPOINTER_TO_SIZE(time_us)))
            g_ptr_array_add(runs, run);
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
static void judge_device(const Checker *checker, const Evidence *evidence, GHashTable *cards)
{
    CardVerdict *verdict = evidence->verdict;
    const Baseline *baseline = checker->options->baseline;
    const Pb__BaselineModel *model = baseline_model(&baseline, evidence->newest->model);
    Fields usual = model ? FIELDS_OF(model, usual) : (Fields){0};
    verdict->baseline = model ? pool_text(checker->source->pool, baseline->content->name) : NULL;
    verdict->card = *(const Card *)g_hash_table_lookup(cards, evidence->newest);
    const Card *state = g_hash_table_lookup(cards, newest_run_that(has_readings, evidence));
    judge_state(state, newest_run_that(tells_link, evidence), usual, verdict->reasons);
    g_autoptr(GPtrArray) recent = g_ptr_array_new();
    add_recent_runs(evidence, recent);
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
    const Evidence *evidence = data;
    return evidence->newest->kind == ON_HOST && evidence->verdict->figures->len == 0;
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
    CardVerdict *verdict = evidence_on(checker, known.device)->verdict;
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
        const Evidence *evidence = devices->pdata[i];
        if (evidence->newest && !blame_slot(checker->source, checker->options->baseline,
                                            evidence->newest, evidence->verdict, error))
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
        CardVerdict *verdict = g_steal_pointer(&((Evidence *)devices->pdata[i])->verdict);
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
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, evidence_free);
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
