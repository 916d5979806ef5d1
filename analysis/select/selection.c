#include "analysis/select/selection.h"

#include "base/compare.h"

#include <stdlib.h>
#include <string.h>

/* An observation in its place. A result without figures has one for each metric that it might have
 * had, and a tenant's figure stands for the one that it should have been. */
typedef struct {
    Observation observation; /* first, so that a Candidate * is an Observation * */
    const Point *point;      /* without the parameter that is the grouping */
    const char *group, *model;
    gboolean counts;
} Candidate;

typedef struct {
    ObservationSource *source;
    const Selection *selection;
    Coverage *coverage;
    FamilyVisitor visit;
    gpointer data;
    /* Those of one benchmark and set of parameters, in any method version. */
    GArray *candidates;
    const Point *last_read, *last_placed;
} SelectionState;

static int compare_texts(const char *a, const char *b)
{
    return a == b ? 0 : g_strcmp0(a, b);
}

static int compare_families(const Candidate *a, const Candidate *b)
{
    const Metric *left = a->observation.metric, *right = b->observation.metric;
    int order = compare_texts(left->name, right->name);
    order = order ? order : compare_texts(left->unit, right->unit);
    return order ? order : compare_texts(a->model, b->model);
}

static int compare_groups(const Candidate *a, const Candidate *b)
{
    int order = compare_families(a, b);
    order = order ? order : compare_texts(a->point->version, b->point->version);
    return order ? order : compare_texts(a->group, b->group);
}

static int compare_devices(const Candidate *a, const Candidate *b, const Selection *selection)
{
    const Run *left = a->observation.run, *right = b->observation.run;
    int order = compare_groups(a, b);
    order = order ? order : compare_texts(left->device, right->device);
    if (!order && selection->examples == EXAMPLES_APART)
        return COMPARE(left->recorded, right->recorded);
    return order;
}

/* The one rule for "latest": a device's figures that count come first, from the newest on. */
static int latest_first(const void *left, const void *right)
{
    const Candidate *a = *(Candidate *const *)left, *b = *(Candidate *const *)right;
    int order = COMPARE(b->counts, a->counts);
    order = order ? order : COMPARE(b->observation.time_us, a->observation.time_us);
    order = order ? order : COMPARE(b->observation.status, a->observation.status);
    return order ? order : COMPARE(a, b);
}

static void sort_latest_first(Candidate **candidates, gsize count)
{
    gsize in_order = 1;
    while (in_order < count && latest_first(&candidates[in_order - 1], &candidates[in_order]) < 0)
        in_order++;
    if (in_order < count)
        qsort(candidates, count, sizeof(gpointer), latest_first);
}

/* From one device's candidates, in their order. */
static DeviceSeries latest_of(Candidate **candidates, gsize count, gint64 most_runs)
{
    const Observation *newest = &candidates[0]->observation;
    DeviceSeries device = {newest->run->device, 0, (Observation **)candidates, NULL};
    for (gsize i = 0; i < count && !device.gap; i++) {
        const Observation *observation = &candidates[i]->observation;
        if (candidates[i]->counts)
            device.runs += most_runs == 0 || (gint64)device.runs < most_runs;
        else if (i == 0 ||
                 (observation->status != MEASURED && observation->time_us > newest->time_us))
            device.gap = observation;
    }
    return device;
}

/* A series on a model, or in a group. The farm's own figure there replaces an example. */
typedef struct {
    const Point *point;
    const char *metric, *model, *group;
} Place;

static Place place_on_model(const Candidate *candidate)
{
    const Observation *figure = &candidate->observation;
    return (Place){figure->point, figure->metric->name, .model = figure->run->model};
}

static Place place_in_group(const Candidate *candidate)
{
    const Observation *figure = &candidate->observation;
    return (Place){figure->point, figure->metric->name, .group = candidate->group};
}

static guint place_hash(gconstpointer data)
{
    const Place *place = data;
    return g_direct_hash(place->point) * 31 + g_direct_hash(place->metric) * 7 +
           g_direct_hash(place->model) + g_direct_hash(place->group);
}

static gboolean place_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Place)) == 0;
}

static void add_place(GHashTable *places, Place place)
{
    if (!g_hash_table_contains(places, &place))
        g_hash_table_add(places, g_memdup2(&place, sizeof place));
}

static GHashTable *find_own_places(const GArray *candidates)
{
    GHashTable *places = g_hash_table_new_full(place_hash, place_equal, g_free, NULL);
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *own = &g_array_index(candidates, Candidate, i);
        if (!own->counts || own->observation.run->recorded)
            continue;
        add_place(places, place_on_model(own));
        if (own->group && !own->model)
            add_place(places, place_in_group(own));
    }
    return places;
}

/* `own_places` is found when the first example needs it. */
static gboolean gives_way(const SelectionState *state, const Candidate *candidate,
                          GHashTable **own_places)
{
    if (state->selection->examples != EXAMPLES_GIVE_WAY || !candidate->observation.run->recorded)
        return FALSE;
    if (!*own_places)
        *own_places = find_own_places(state->candidates);
    Place on_model = place_on_model(candidate), in_group = place_in_group(candidate);
    return g_hash_table_contains(*own_places, &on_model) ||
           g_hash_table_contains(*own_places, &in_group);
}

/* Candidates of one device, series and group that came one after another, as a farm's mostly do. */
typedef struct {
    Candidate *first;
    gsize count;
} Stretch;

static int compare_stretches(gconstpointer a, gconstpointer b, gpointer selection)
{
    return compare_devices(((const Stretch *)a)->first, ((const Stretch *)b)->first, selection);
}

static gboolean continues(const Stretch *stretch, const Candidate *next)
{
    const Candidate *first = stretch->first;
    const Observation *a = &first->observation, *b = &next->observation;
    return first + stretch->count == next && a->run->device == b->run->device &&
           a->run->recorded == b->run->recorded && a->metric == b->metric &&
           first->point == next->point && first->group == next->group &&
           first->model == next->model;
}

/* Sorted by series, group and device. */
static GArray *find_stretches(const SelectionState *state)
{
    g_autoptr(GHashTable) own_places = NULL;
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    Stretch *last = NULL;
    for (guint i = 0; i < state->candidates->len; i++) {
        Candidate *candidate = &g_array_index(state->candidates, Candidate, i);
        if (gives_way(state, candidate, &own_places))
            continue;
        if (!last || !continues(last, candidate)) {
            g_array_append_vals(stretches, &(Stretch){candidate}, 1);
            last = &g_array_index(stretches, Stretch, stretches->len - 1);
        }
        last->count++;
    }
    g_array_sort_with_data(stretches, compare_stretches, (gpointer)state->selection);
    return stretches;
}

static void group_series_clear(gpointer group)
{
    g_ptr_array_unref(((GroupSeries *)group)->devices);
}

/* Lists the candidates of one device, series and group, from the stretch at `*next` on. */
static gsize take_device(const GArray *stretches, guint *next, Candidate **own,
                         const Selection *selection)
{
    const Stretch *all = (const Stretch *)(gpointer)stretches->data;
    const Candidate *first = own[0] = all[*next].first;
    gsize count = 0;
    for (; *next < stretches->len && compare_devices(first, all[*next].first, selection) == 0;
         ++*next)
        for (gsize i = 0; i < all[*next].count; i++)
            own[count++] = all[*next].first + i;
    sort_latest_first(own, count);
    return count;
}

static GroupSeries *begin_group(GArray *groups, const Candidate *first)
{
    GroupSeries group = {
        .series = {first->point, first->observation.metric},
        .group = first->group,
        .model = first->model,
        .kind = first->observation.run->kind,
        .first_us = G_MAXINT64,
        .devices = g_ptr_array_new(),
    };
    g_array_append_val(groups, group);
    return &g_array_index(groups, GroupSeries, groups->len - 1);
}

/* Its devices' figures are listed in `room`, which has a place for each candidate. `devices` has
 * one for each stretch. */
static GArray *form_groups(const SelectionState *state, const GArray *stretches, Candidate **room,
                           DeviceSeries *devices)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(GroupSeries));
    g_array_set_clear_func(groups, group_series_clear);
    GroupSeries *group = NULL;
    const Candidate *before = NULL;
    for (guint next = 0; next < stretches->len;) {
        Candidate **own = room;
        gsize count = take_device(stretches, &next, own, state->selection);
        room += count;
        DeviceSeries device = latest_of(own, count, state->selection->runs);
        if (!own[0]->group) {
            coverage_leave_out(state->coverage, LEFT_OUT_UNGROUPED, NULL, device.runs);
            continue;
        }
        if (!before || compare_groups(before, own[0]) != 0)
            group = begin_group(groups, own[0]);
        before = own[0];
        for (gsize i = 0; i < count; i++)
            group->first_us = MIN(group->first_us, own[i]->observation.time_us);
        if (device.runs > 0)
            group->series.metric = device.figures[0]->metric;
        coverage_add_chosen(state->coverage, &device);
        *devices = device;
        g_ptr_array_add(group->devices, devices++);
    }
    return groups;
}

static gboolean same_family(const GroupSeries *a, const GroupSeries *b)
{
    const Metric *left = a->series.metric, *right = b->series.metric;
    return left->name == right->name && left->unit == right->unit && a->model == b->model;
}

static void finish_coverage(Coverage *coverage, const GArray *candidates)
{
    guint count = coverage_awaits_figures(coverage) ? candidates->len : 0;
    for (guint i = 0; i < count; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (candidate->counts)
            coverage_add_figure(coverage, &candidate->observation);
    }
    coverage_finish_point(coverage);
}

static gboolean finish_point(SelectionState *state, GError **error)
{
    finish_coverage(state->coverage, state->candidates);
    g_autofree Candidate **room = g_new(Candidate *, state->candidates->len);
    g_autoptr(GArray) stretches = find_stretches(state);
    g_autofree DeviceSeries *devices = g_new(DeviceSeries, stretches->len);
    g_autoptr(GArray) groups = form_groups(state, stretches, room, devices);
    for (guint start = 0, end = 0; start < groups->len; start = end) {
        const GroupSeries *family = &g_array_index(groups, GroupSeries, start);
        while (end < groups->len && same_family(family, &g_array_index(groups, GroupSeries, end)))
            end++;
        if (!state->visit(family, end - start, state->data, error))
            return FALSE;
    }
    g_array_set_size(state->candidates, 0);
    return TRUE;
}

/* Finishes what is held if this point begins something else. */
static gboolean move_to_point(SelectionState *state, const Point *point, GError **error)
{
    if (point == state->last_read)
        return TRUE;
    const char *param = state->selection->grouping.param;
    const Point *before = state->last_placed;
    const Point *placed = param ? pool_point(state->source->pool, point, param) : point;
    state->last_read = point;
    state->last_placed = placed;
    if (!before || (before->benchmark == placed->benchmark &&
                    fields_compare(before->params, placed->params) == 0))
        return TRUE;
    return finish_point(state, error);
}

static void add_candidates(SelectionState *state, Candidate candidate)
{
    if (candidate.observation.status == MEASURED) {
        g_array_append_val(state->candidates, candidate);
        return;
    }
    const GPtrArray *metrics = candidate.point->benchmark_metrics;
    for (guint i = 0; i < metrics->len; i++) {
        candidate.observation.metric = metrics->pdata[i];
        if (filter_passes_metric(state->selection->filter, metrics->pdata[i]))
            g_array_append_val(state->candidates, candidate);
    }
}

static gboolean consider(const Observation *observation, gpointer data, GError **error)
{
    SelectionState *state = data;
    const Grouping *grouping = &state->selection->grouping;
    GHashTable *unwanted = state->selection->without_devices;
    if (unwanted && g_hash_table_contains(unwanted, observation->run->device))
        return TRUE;
    if (state->selection->without_rough && figure_is_rough(observation))
        return TRUE;
    if (!move_to_point(state, observation->point, error))
        return FALSE;
    const char *group = group_of(grouping, observation, state->source->pool);
    if (!group && !grouping->dimension) /* between the two periods */
        return TRUE;

    LeftOutCause cause = left_out_cause(observation_flags(observation),
                                        state->selection->examples != EXAMPLES_LEFT_OUT);
    if (observation->flags & FLAG_PUBLISHED && !state->selection->with_published)
        cause = LEFT_OUT_PUBLISHED;
    if (cause != COUNTS && observation->status == MEASURED)
        coverage_leave_out(state->coverage, cause, observation->run->excluded, 1);
    if (cause != COUNTS && cause != LEFT_OUT_TENANT)
        return TRUE;
    coverage_add(state->coverage, observation);
    const char *model = grouping->traits & ACROSS_MODELS ? NULL : observation->run->model;
    add_candidates(state, (Candidate){*observation, state->last_placed, group, model,
                                      figure_counts(observation)});
    return TRUE;
}

gboolean select_series(ObservationSource *source, const Selection *selection, Coverage *coverage,
                       FamilyVisitor visit, gpointer data, GError **error)
{
    const Grouping *grouping = &selection->grouping;
    Filter filter = *selection->filter;
    if (!grouping->dimension)
        filter.period = (Period){MIN(grouping->baseline.since_us, grouping->current.since_us),
                                 MAX(grouping->baseline.until_us, grouping->current.until_us)};
    PointQuery query = {&filter,         grouping->dimension,  grouping->param,       grouping->key,
                        selection->runs, selection->is_census, selection->with_oldest};
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    SelectionState state = {source, selection, coverage, visit, data, candidates};
    if (!source->methods->read_points(source, &query, consider, &state, error))
        return FALSE;
    return finish_point(&state, error);
}
