#include "analysis/check/gather.h"

#include "analysis/baseline/library.h"
#include "analysis/check/failures.h"
#include "analysis/role.h"
#include "catalogue/program.h"

/* Events and failures count only within this time before a card's newest result. */
static const gint64 RECENT_US = G_TIME_SPAN_DAY;

typedef struct {
    const char *version;
    gint64 time_us;
} LastFigure;

static CardVerdict *card_verdict_new(void)
{
    CardVerdict *verdict = g_new(CardVerdict, 1);
    *verdict = (CardVerdict){.time_us = NO_START,
                             .reasons = reasons_new(),
                             .figures = g_array_new(FALSE, FALSE, sizeof(JudgedFigure))};
    return verdict;
}

void card_verdict_free(gpointer data)
{
    CardVerdict *verdict = data;
    g_array_unref(verdict->reasons);
    g_array_unref(verdict->figures);
    g_free(verdict);
}

void gathered_card_free(gpointer data)
{
    GatheredCard *gathered = data;
    g_clear_pointer(&gathered->verdict, card_verdict_free);
    g_hash_table_unref(gathered->runs);
    g_hash_table_unref(gathered->benchmarks);
    g_free(gathered);
}

GatheredCard *gathered_card(Checker *checker, const char *device)
{
    GatheredCard *gathered = g_hash_table_lookup(checker->devices, device);
    if (!gathered) {
        gathered = g_new(GatheredCard, 1);
        *gathered = (GatheredCard){card_verdict_new(), NULL, g_hash_table_new(NULL, NULL),
                                   g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        g_hash_table_insert(checker->devices, (gpointer)device, gathered);
    }
    return gathered;
}

static GatheredCard *note_result(Checker *checker, const Observation *result)
{
    GatheredCard *gathered = gathered_card(checker, result->run->device);
    if (result->time_us > gathered->verdict->time_us) {
        gathered->verdict->time_us = result->time_us;
        gathered->newest = result->run;
    }
    g_hash_table_insert(gathered->runs, (gpointer)result->run, GSIZE_TO_POINTER(result->time_us));
    const char *benchmark = result->point->benchmark;
    if (is_users_kernel(benchmark) || g_str_has_prefix(benchmark, PROGRAM_OFFER "."))
        g_hash_table_add(checker->users_runs, (gpointer)result->run);
    return gathered;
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

static void note_version(GatheredCard *gathered, const Observation *figure)
{
    gpointer benchmark = (gpointer)figure->point->benchmark;
    LastFigure *last = g_hash_table_lookup(gathered->benchmarks, benchmark);
    LastFigure own = {figure->point->version, figure->time_us};
    if (!last)
        g_hash_table_insert(gathered->benchmarks, benchmark, g_memdup2(&own, sizeof own));
    else if (own.time_us > last->time_us)
        *last = own;
}

/* The benchmark has since been measured in another version, so this gap will never be filled. */
static gboolean is_superseded(const GatheredCard *gathered, const Observation *gap)
{
    const LastFigure *last = g_hash_table_lookup(gathered->benchmarks, gap->point->benchmark);
    return last && last->time_us > gap->time_us && last->version != gap->point->version;
}

static gboolean gather_figure(Checker *checker, CardVerdict *verdict, const Observation *figure,
                              SeriesRole role, GError **error)
{
    gint64 library = role == ROLE_HEALTH ? figure_library(checker->source, figure, error) : 0;
    if (library < 0)
        return FALSE;
    Limits limits = limits_for(checker->options->baseline, figure, role, library);
    if (checker->options->shared_host || fields_find(figure->run->tags, SHARED_HOST_TAG))
        limits = limits_on_shared_host(limits, figure);
    if (limits.source != NO_LIMITS || role == ROLE_HEALTH || role == ROLE_HOST_LINK)
        keep_figure(verdict->figures, (JudgedFigure){*figure, limits});
    return TRUE;
}

static gboolean gather_family(const GroupSeries *family, gsize count, gpointer data, GError **error)
{
    Checker *checker = data;
    SeriesRole role = series_role(family->series, NULL);
    gboolean is_judged = series_may_have_limits(checker->options->baseline, family->series);
    for (const GroupSeries *series = family; series < family + count; series++) {
        for (gsize i = 0; i < series->devices->len; i++) {
            const DeviceSeries *device = device_at(series->devices, i);
            if (device->runs == 0)
                continue;
            const Observation *figure = device->figures[0];
            GatheredCard *gathered = note_result(checker, figure);
            note_version(gathered, figure);
            if (is_judged && !gather_figure(checker, gathered->verdict, figure, role, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean is_recent(const GatheredCard *gathered, gint64 time_us)
{
    return time_us >= gathered->verdict->time_us - RECENT_US;
}

/* A retry that goes well does not undo an Xid or a wrong bit. */
static void judge_failures(Checker *checker, const GArray *gaps, const GArray *past_failures)
{
    for (guint i = 0; i < gaps->len; i++)
        note_result(checker, &g_array_index(gaps, Observation, i));
    for (guint i = 0; i < gaps->len; i++) {
        const Observation *gap = &g_array_index(gaps, Observation, i);
        const GatheredCard *gathered = gathered_card(checker, gap->run->device);
        if (!is_superseded(gathered, gap))
            judge_gap(gap, is_recent(gathered, gap->time_us), gathered->verdict->reasons);
        else if (is_recent(gathered, gap->time_us))
            judge_failure(gap, gathered->verdict->reasons);
    }
    for (guint i = 0; i < past_failures->len; i++) {
        const Observation *failure = &g_array_index(past_failures, Observation, i);
        if (is_recent(gathered_card(checker, failure->run->device), failure->time_us))
            judge_failure(failure, note_result(checker, failure)->verdict->reasons);
    }
}

gboolean gather_results(Checker *checker, Coverage *coverage, GError **error)
{
    Selection selection = {checker->options->filter, grouping_by(DIMENSION(model)),
                           examples_if_named(checker->source), 1};
    if (!select_series(checker->source, &selection, coverage, gather_family, checker, error))
        return FALSE;
    judge_failures(checker, coverage_gaps(coverage), coverage_past_failures(coverage));
    return TRUE;
}

void add_recent_runs(const GatheredCard *gathered, GPtrArray *runs)
{
    GHashTableIter iter;
    gpointer run, time_us;
    g_hash_table_iter_init(&iter, gathered->runs);
    while (g_hash_table_iter_next(&iter, &run, &time_us))
        if (run == gathered->newest || is_recent(gathered, (gint64)GPOINTER_TO_SIZE(time_us)))
            g_ptr_array_add(runs, run);
}
