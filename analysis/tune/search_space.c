#include "analysis/tune/search_space.h"

#include "analysis/select/rules.h"
#include "base/compare.h"
#include "base/error.h"
#include "base/wire.h"
#include "catalogue/tuning.h"

#include <string.h>

static gboolean read_kernel(ObservationSource *source, const Run *run, Arena *arena,
                            const Pb__Kernel **kernel, GError **error)
{
    *kernel = NULL;
    return !run->kernel_hash ||
           source->methods->read_kernel(source, run->kernel_hash, arena, kernel, error);
}

static gboolean is_size(const SearchSpace *space, const TuneOptions *options, const char *name)
{
    for (const char *const *size = options->sizes; *size; size++)
        if (g_ascii_strcasecmp(*size, name) == 0)
            return TRUE;
    if (*options->sizes)
        return FALSE;
    return space->kernel ? kernel_param_is_size(space->kernel, name) : name_suggests_size(name);
}

static SearchResult split_point(const SearchSpace *space, const TuneOptions *options,
                                const Point *point, Arena *arena)
{
    gsize room = point->params.count * sizeof(Pb__Field *);
    SearchResult split = {NULL, {arena_alloc(arena, room)}, {arena_alloc(arena, room)}};
    for (gsize i = 0; i < point->params.count; i++) {
        Pb__Field *param = point->params.items[i];
        Fields *side = is_size(space, options, param->name) ? &split.size : &split.choice;
        side->items[side->count++] = param;
    }
    return split;
}

static int compare_results(gconstpointer left, gconstpointer right)
{
    const SearchResult *a = left, *b = right;
    int order = fields_compare(a->size, b->size);
    order = order ? order : strcmp(a->observation->run->model, b->observation->run->model);
    order = order ? order : fields_compare(a->choice, b->choice);
    order = order ? order : COMPARE(b->observation->time_us, a->observation->time_us);
    return order ? order : strcmp(a->observation->run->device, b->observation->run->device);
}

static void add_results(SearchSpace *space, const GPtrArray *observations,
                        const TuneOptions *options, Arena *arena)
{
    SearchResult result = {0};
    for (guint i = 0; i < observations->len; i++) {
        Observation *observation = observations->pdata[i];
        if (!result.observation || result.observation->point != observation->point)
            result = split_point(space, options, observation->point, arena);
        result.observation = observation;
        g_array_append_val(space->results, result);
    }
    g_array_sort(space->results, compare_results);
}

static gboolean read_checks(SearchSpace *space, ObservationSource *source, Arena *arena,
                            GError **error)
{
    g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < space->results->len; i++) {
        SearchResult *result = &g_array_index(space->results, SearchResult, i);
        const Run *run = result->observation->run;
        const Pb__Kernel *kernel = g_hash_table_lookup(kernels, run->kernel_hash);
        gboolean is_known = g_hash_table_contains(kernels, run->kernel_hash);
        if (!is_known && !read_kernel(source, run, arena, &kernel, error))
            return FALSE;
        g_hash_table_insert(kernels, (gpointer)run->kernel_hash, (gpointer)kernel);
        result->check = kernel ? kernel->check : NULL;
    }
    return TRUE;
}

static gboolean is_new_check(const Pb__Kernel__Check *now, const Pb__Kernel__Check *then)
{
    if (!now || !then)
        return FALSE;
    g_autoptr(GBytes) new_check = wire_pack(&now->base);
    g_autoptr(GBytes) old_check = wire_pack(&then->base);
    return !g_bytes_equal(new_check, old_check);
}

/* It takes a new check, as when the tolerance was too tight, and passing that where it failed. To
 * pass the same one on another day proves nothing: that is what a race condition does. */
static gboolean is_cleared(const SearchSpace *space, guint index)
{
    const SearchResult *wrong = &g_array_index(space->results, SearchResult, index);
    if (!space->kernel || !is_new_check(space->kernel->check, wrong->check))
        return FALSE;
    while (index-- > 0) {
        const SearchResult *later = &g_array_index(space->results, SearchResult, index);
        if (later->observation->point != wrong->observation->point ||
            later->observation->run->model != wrong->observation->run->model)
            break;
        if (later->observation->status == MEASURED && is_new_check(later->check, wrong->check))
            return TRUE;
    }
    return FALSE;
}

static void find_wrong_choices(SearchSpace *space)
{
    for (guint i = 0; i < space->results->len; i++) {
        SearchResult *result = &g_array_index(space->results, SearchResult, i);
        if (is_wrong_output(result->observation) && !is_cleared(space, i) &&
            !g_tree_lookup(space->wrong, &result->choice))
            g_tree_insert(space->wrong, &result->choice, result->observation);
    }
}

static int by_name(gconstpointer left, gconstpointer right)
{
    const Metric *a = *(const Metric *const *)left, *b = *(const Metric *const *)right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->unit, b->unit);
}

static const char *usual_metric(const Point *point)
{
    const Benchmark *built_in = catalogue_get(point->benchmark);
    for (const Metric *metric = built_in ? built_in->metrics : NULL; metric && metric->name;
         metric++)
        if (metric->better != NEITHER)
            return metric->name;
    return "time";
}

/* Those that were asked for. Otherwise the usual one, or failing that all with a better side. */
static gboolean choose_metrics(SearchSpace *space, const GPtrArray *observations,
                               const TuneOptions *options, GError **error)
{
    const Point *point = ((const Observation *)observations->pdata[0])->point;
    const char *usual = options->filter->conditions[DIMENSION_metric] ? "" : usual_metric(point);
    const Metric *aimless = NULL;
    for (guint i = 0; i < observations->len; i++) {
        const Metric *metric = ((const Observation *)observations->pdata[i])->metric;
        if (metric && metric->better == NEITHER && options->better == NEITHER)
            aimless = metric;
        else if (metric && !g_ptr_array_find(space->metrics, metric, NULL))
            g_ptr_array_add(space->metrics, (gpointer)metric);
    }
    g_ptr_array_sort(space->metrics, by_name);
    for (guint i = 0; i < space->metrics->len; i++) {
        const Metric *metric = space->metrics->pdata[i];
        if (g_str_equal(metric->name, usual)) {
            space->metrics->pdata[0] = (gpointer)metric;
            g_ptr_array_set_size(space->metrics, 1);
        }
    }
    if (space->metrics->len > 0 || !aimless)
        return TRUE;
    return fail(error, ERROR_INPUT,
                "%s of %s has no better side; add --better lower or --better higher", aimless->name,
                point->benchmark);
}

static int compare_choices(gconstpointer a, gconstpointer b)
{
    return fields_compare(*(const Fields *)a, *(const Fields *)b);
}

SearchSpace *search_space_new(ObservationSource *source, const GPtrArray *observations,
                              const TuneOptions *options, Arena *arena, GError **error)
{
    g_autoptr(SearchSpace) space = g_new(SearchSpace, 1);
    *space = (SearchSpace){NULL, g_array_new(FALSE, FALSE, sizeof(SearchResult)),
                           g_tree_new(compare_choices), g_ptr_array_new()};
    const Observation *newest = observations->pdata[0];
    for (guint i = 1; i < observations->len; i++)
        if (((const Observation *)observations->pdata[i])->time_us > newest->time_us)
            newest = observations->pdata[i];
    if (!read_kernel(source, newest->run, arena, &space->kernel, error))
        return NULL;
    add_results(space, observations, options, arena);
    if (!read_checks(space, source, arena, error))
        return NULL;
    find_wrong_choices(space);
    return choose_metrics(space, observations, options, error) ? g_steal_pointer(&space) : NULL;
}

void search_space_free(SearchSpace *space)
{
    g_array_unref(space->results);
    g_tree_unref(space->wrong);
    g_ptr_array_unref(space->metrics);
    g_free(space);
}
