#include "analysis/tune/tune.h"

#include "analysis/tune/search_space.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_set.h"
#include "catalogue/tuning.h"

#include <string.h>

typedef struct {
    ObservationSource *source;
    const TuneOptions *options;
    Tuning *tuning;
    Coverage *coverage;
    GArray *observations; /* of the benchmark at hand */
    GHashTable *param_names;
    gsize rows;
} Tuner;

/* Neighbours in a SearchSpace's results. */
typedef struct {
    const SearchResult *first, *end;
} Span;

static void variant_free(gpointer data)
{
    g_ptr_array_unref(((TunedVariant *)data)->figures);
    g_free(data);
}

static void ranking_free(gpointer data)
{
    Ranking *ranking = data;
    g_ptr_array_unref(ranking->ranked);
    g_ptr_array_unref(ranking->unranked);
    g_free(ranking);
}

void tuning_free(Tuning *tuning)
{
    g_ptr_array_unref(tuning->single_choices);
    g_ptr_array_unref(tuning->rankings);
    g_ptr_array_unref(tuning->old_versions);
    caveats_clear(&tuning->caveats);
    arena_free(tuning->arena);
    g_free(tuning);
}

static gboolean same_size(const SearchResult *a, const SearchResult *b)
{
    return fields_compare(a->size, b->size) == 0;
}

static gboolean same_model(const SearchResult *a, const SearchResult *b)
{
    return a->observation->run->model == b->observation->run->model;
}

static gboolean same_point(const SearchResult *a, const SearchResult *b)
{
    return a->observation->point == b->observation->point;
}

/* Takes those that are like the first off the front. */
static Span take_alike(Span *rest, gboolean (*alike)(const SearchResult *, const SearchResult *))
{
    const SearchResult *first = rest->first;
    while (rest->first < rest->end && alike(first, rest->first))
        rest->first++;
    return (Span){first, rest->first};
}

/* A failure stands until that card has measured the point again. */
static void gather_figures(TunedVariant *variant, Span results, const Metric *metric, gint64 runs)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    const Observation *skipped = NULL;
    for (const SearchResult *result = results.first; result < results.end; result++) {
        Observation *observation = result->observation;
        gpointer device = (gpointer)observation->run->device;
        gint64 newer = GPOINTER_TO_INT(g_hash_table_lookup(taken, device));
        if (observation->status == FAILED && newer == 0 && !variant->obstacle)
            variant->obstacle = observation;
        if (observation->status == UNSUPPORTED && !skipped)
            skipped = observation;
        if (observation->metric != metric || observation->status != MEASURED)
            continue;
        g_hash_table_insert(taken, device, GINT_TO_POINTER(newer + 1));
        if (runs == 0 || newer < runs)
            g_ptr_array_add(variant->figures, observation);
    }
    if (!variant->obstacle && variant->figures->len == 0)
        variant->obstacle = skipped;
}

static gboolean has_passed_check(Span results)
{
    for (const SearchResult *result = results.first; result < results.end; result++)
        if (result->check && result->observation->status == MEASURED)
            return TRUE;
    return FALSE;
}

/* A check makes no new version, so figures from before the spec had one are still there. */
static void add_variant(const Tuner *tuner, Ranking *ranking, const SearchSpace *space,
                        Span results, gboolean needs_check)
{
    TunedVariant *variant = g_new(TunedVariant, 1);
    *variant =
        (TunedVariant){results.first->observation->point, results.first->choice, g_ptr_array_new()};
    gather_figures(variant, results, ranking->metric, tuner->options->runs);
    const Observation *wrong = g_tree_lookup(space->wrong, &variant->choice);
    if (wrong && (variant->figures->len > 0 || !variant->obstacle))
        variant->obstacle = wrong;
    gboolean is_unchecked = space->kernel && variant->figures->len > 0 && !variant->obstacle &&
                            !has_passed_check(results);
    Observation passed_over = *results.first->observation;
    passed_over.status = UNSUPPORTED;
    passed_over.reason = "it was measured only without the check";
    if (is_unchecked && needs_check)
        variant->obstacle = &passed_over;
    ranking->unchecked |= is_unchecked && !needs_check;
    if (variant->obstacle) {
        g_ptr_array_set_size(variant->figures, 0);
        variant->obstacle =
            arena_adopt(tuner->tuning->arena, g_memdup2(variant->obstacle, sizeof(Observation)));
        g_ptr_array_add(ranking->unranked, variant);
    } else if (variant->figures->len > 0) {
        g_ptr_array_add(ranking->ranked, variant);
    } else {
        variant_free(variant);
    }
}

/* `metric` is NULL if nothing was measured. */
static Ranking *rank_on_model(const Tuner *tuner, const SearchSpace *space, const Metric *metric,
                              Span results)
{
    const Observation *first = results.first->observation;
    Better asked = tuner->options->better;
    Ranking *ranking = g_new(Ranking, 1);
    *ranking = (Ranking){.point = first->point,
                         .metric = metric,
                         .better = asked == NEITHER && metric ? metric->better : asked,
                         .model = first->run->model,
                         .arch = first->run->arch,
                         .size = results.first->size,
                         .ranked = g_ptr_array_new_with_free_func(variant_free),
                         .unranked = g_ptr_array_new_with_free_func(variant_free)};
    gboolean needs_check = space->kernel && space->kernel->check && has_passed_check(results);
    while (results.first < results.end)
        add_variant(tuner, ranking, space, take_alike(&results, same_point), needs_check);
    ranking_sort(ranking, tuner->options->tie);
    return ranking;
}

static void note_dropped(const Ranking *ranking)
{
    for (guint v = 0; v < ranking->ranked->len; v++) {
        TunedVariant *variant = ranking->ranked->pdata[v];
        variant->dropped = figure_is_rough(variant->figures->pdata[0]);
        g_ptr_array_set_size(variant->figures, 0);
    }
}

static gboolean rank_at_size(Tuner *tuner, const SearchSpace *space, const Metric *metric,
                             Span results, GError **error)
{
    g_autoptr(GPtrArray) with_winners = g_ptr_array_new();
    while (results.first < results.end) {
        Ranking *ranking = rank_on_model(tuner, space, metric, take_alike(&results, same_model));
        g_ptr_array_add(tuner->tuning->rankings, ranking);
        tuner->rows += ranking->ranked->len + ranking->unranked->len;
        note_dropped(ranking);
        if (!check_row_count(tuner->rows, error))
            return FALSE;
        if (ranking->ranked->len > 0)
            g_ptr_array_add(with_winners, ranking);
    }
    if (with_winners->len > 0)
        g_ptr_array_add(tuner->tuning->single_choices,
                        single_choice_new(g_steal_pointer(&with_winners)));
    return TRUE;
}

static gboolean tune_version(Tuner *tuner, const GPtrArray *observations, GError **error)
{
    g_autoptr(SearchSpace) space =
        search_space_new(tuner->source, observations, tuner->options, tuner->tuning->arena, error);
    if (!space)
        return FALSE;
    const SearchResult *all = &g_array_index(space->results, SearchResult, 0);
    for (guint m = 0; m < MAX(space->metrics->len, 1); m++) {
        const Metric *metric = space->metrics->len ? space->metrics->pdata[m] : NULL;
        for (Span rest = {all, all + space->results->len}; rest.first < rest.end;)
            if (!rank_at_size(tuner, space, metric, take_alike(&rest, same_size), error))
                return FALSE;
    }
    return TRUE;
}

/* 0 for what no job has measured. */
static gint64 last_job_of(const GPtrArray *observations)
{
    gint64 last = 0;
    for (guint i = 0; i < observations->len; i++) {
        const char *job = ((const Observation *)observations->pdata[i])->run->job;
        last = MAX(last, job ? g_ascii_strtoll(job, NULL, 10) : 0);
    }
    return last;
}

static GHashTable *group_by_version(const GArray *observations)
{
    GHashTable *versions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < observations->len; i++) {
        Observation *observation = &g_array_index(observations, Observation, i);
        gpointer version = (gpointer)observation->point->version;
        if (!g_hash_table_contains(versions, version))
            g_hash_table_insert(versions, version, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(versions, version), observation);
    }
    return versions;
}

static gboolean finish_benchmark(Tuner *tuner, GError **error)
{
    g_autoptr(GHashTable) versions = group_by_version(tuner->observations);
    g_autoptr(GPtrArray) names = text_set_sorted(versions);
    gint64 last_job = 0;
    for (guint i = 0; i < names->len; i++)
        last_job = MAX(last_job, last_job_of(g_hash_table_lookup(versions, names->pdata[i])));
    for (guint i = 0; i < names->len; i++) {
        const GPtrArray *own = g_hash_table_lookup(versions, names->pdata[i]);
        gint64 job = last_job_of(own);
        if (job > 0 && job < last_job && !tuner->options->filter->conditions[DIMENSION_job])
            g_ptr_array_add(tuner->tuning->old_versions,
                            (gpointer)((const Observation *)own->pdata[0])->point);
        else if (!tune_version(tuner, own, error))
            return FALSE;
    }
    g_array_set_size(tuner->observations, 0);
    return TRUE;
}

static gboolean consider(const Observation *observation, gpointer data, GError **error)
{
    Tuner *tuner = data;
    const GArray *held = tuner->observations;
    const Point *point = observation->point;
    gboolean is_next_benchmark =
        held->len > 0 && g_array_index(held, Observation, 0).point->benchmark != point->benchmark;
    if (is_next_benchmark && !finish_benchmark(tuner, error))
        return FALSE;
    LeftOutCause cause =
        left_out_cause(observation_flags(observation), tuner->source->files != NULL);
    if (cause != COUNTS) {
        coverage_leave_out(tuner->coverage, cause, observation->run->excluded,
                           observation->status == MEASURED);
        return TRUE;
    }
    coverage_add(tuner->coverage, observation);
    coverage_finish_point(tuner->coverage);
    for (gsize i = 0; i < point->params.count; i++)
        g_hash_table_add(tuner->param_names, point->params.items[i]->name);
    g_array_append_vals(tuner->observations, observation, 1);
    return TRUE;
}

static gboolean check_sizes(const Tuner *tuner, GError **error)
{
    g_autofree gpointer *known = g_hash_table_get_keys_as_array(tuner->param_names, NULL);
    for (const char *const *size = tuner->options->sizes; *size && tuner->rows > 0; size++)
        if (g_ascii_strcasecmp(*size, NO_SIZES) != 0 &&
            text_lookup("parameter", *size, (const char *const *)known, error) < 0)
            return fail_in(error, "size");
    return TRUE;
}

Tuning *tune(ObservationSource *source, const TuneOptions *options, GError **error)
{
    g_autoptr(Tuning) tuning = g_new(Tuning, 1);
    *tuning = (Tuning){g_ptr_array_new_with_free_func(ranking_free),
                       g_ptr_array_new_with_free_func((GDestroyNotify)single_choice_free),
                       g_ptr_array_new(), .arena = arena_new()};
    g_autoptr(Coverage) coverage = coverage_new(options->filter, source->pool);
    g_autoptr(GArray) observations = g_array_new(FALSE, FALSE, sizeof(Observation));
    g_autoptr(GHashTable) param_names = text_set_new();
    Tuner tuner = {source, options, tuning, coverage, observations, param_names};
    /* All runs, since a wrong output counts however long ago it was. */
    PointQuery query = {options->filter, DIMENSION(model)};
    if (!source->methods->read_points(source, &query, consider, &tuner, error))
        return NULL;
    if (!finish_benchmark(&tuner, error) || !check_sizes(&tuner, error))
        return NULL;
    if (!caveats_gather(&tuning->caveats, source, options->filter, coverage,
                        tuning->single_choices->len, error))
        return NULL;
    return g_steal_pointer(&tuning);
}
