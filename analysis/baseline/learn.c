/* It reads the figures twice: to find the cards whose health is unlike the others', and to learn
 * from the rest. */
#include "analysis/baseline/learn.h"

#include "analysis/baseline/library.h"
#include "analysis/baseline/sample.h"
#include "analysis/card.h"
#include "analysis/provenance.h"
#include "analysis/role.h"
#include "analysis/select/no_match.h"
#include "analysis/verdict.h"
#include "base/error.h"
#include "base/statistics.h"
#include "base/text_set.h"
#include "base/wire.h"

#include <math.h>

/* A limit lies this share from the healthy cards' value, or so many deviations if that is more. */
typedef struct {
    double share, share_with_few_cards, deviations;
} Margin;
static const Margin WARN = {0.03, 0.05, 3}, FAIL = {0.05, 0.07, 4};
enum { LEARNING_RUNS = 20, ENOUGH_CARDS = 3, ENOUGH_REPEATS = 10 };

/* How far a card may lie from the better ones and still be learnt from, at the least. */
static const double CARD_TOLERANCE = 0.05, HOST_LINK_TOLERANCE = 0.35;
/* A series gets a line of its own only if its benchmark's worst scatters more than this. */
static const double STEADY_ENOUGH = 0.005;

typedef struct {
    Pb__BaselineModel *content;
    GHashTable *runs;      /* a Run of each card, by UUID */
    gboolean knows_usual;  /* from a health figure, which is the best source */
    GPtrArray *well_known; /* lines for series that only inform, and have enough repeats */
} Model;

typedef struct {
    ObservationSource *source;
    Arena *arena;
    Pb__Baseline *content;
    GHashTable *unlike;
    GHashTable *models; /* by name */
} Learner;

static void model_free(gpointer data)
{
    Model *model = data;
    g_hash_table_unref(model->runs);
    g_ptr_array_unref(model->well_known);
    g_free(model);
}

static Model *model_named(Learner *learner, const char *name)
{
    Model *model = g_hash_table_lookup(learner->models, name);
    if (!model) {
        model = g_new(Model, 1);
        *model = (Model){wire_new(learner->arena, &pb__baseline_model__descriptor), text_set_new(),
                         .well_known = g_ptr_array_new()};
        model->content->model = arena_strdup(learner->arena, name);
        g_hash_table_insert(learner->models, (gpointer)name, model);
    }
    return model;
}

static gboolean is_usable(const Learner *learner, const DeviceSeries *device)
{
    for (gsize run = 0; run < device->runs; run++)
        if (device->figures[run]->value <= 0)
            return FALSE;
    return device->runs > 0 && !g_hash_table_contains(learner->unlike, device->device);
}

static DeviceList *usable_devices(const Learner *learner, const GroupSeries *series)
{
    DeviceList *usable = g_ptr_array_new();
    for (gsize i = 0; i < series->devices->len; i++)
        if (is_usable(learner, device_at(series->devices, i)))
            g_ptr_array_add(usable, series->devices->pdata[i]);
    return usable;
}

static gboolean find_unlike(const GroupSeries *family, gsize count, gpointer data,
                            GError **error G_GNUC_UNUSED)
{
    Learner *learner = data;
    for (const GroupSeries *series = family; series < family + count; series++) {
        const HealthFigures *health = series_health(series->series);
        if (!health || health->of != OF_CARD || health->library_fact)
            continue;
        g_autoptr(DeviceList) usable = usable_devices(learner, series);
        if (usable->len == 0)
            continue;
        double tolerance;
        g_autoptr(DeviceList) near =
            devices_near_best(usable, series->series.metric, CARD_TOLERANCE, &tolerance);
        for (gsize i = 0, next_near = 0; i < usable->len; i++) {
            const DeviceSeries *device = device_at(usable, i);
            if (next_near < near->len && device_at(near, next_near) == device)
                next_near++;
            else
                g_hash_table_insert(learner->unlike, (gpointer)device->device,
                                    (gpointer)device->figures[0]->run);
        }
    }
    return TRUE;
}

static double to_percent(double share)
{
    return round(share * 1e5) / 1e3;
}

static Pb__BaselineLine *line_new(Arena *arena, Series series, Sample sample)
{
    Pb__BaselineLine *line = wire_new(arena, &pb__baseline_line__descriptor);
    /* How long a load lasts makes no other figure of it. */
    Fields params = fields_copy_sorted(
        arena, series.point->params, is_built_in_load(series.point->benchmark) ? "seconds" : NULL);
    line->benchmark = arena_strdup(arena, series.point->benchmark);
    line->version = arena_strdup(arena, series.point->version);
    line->params = params.items;
    line->n_params = params.count;
    line->metric = arena_strdup(arena, series.metric->name);
    line->has_run_scatter = !isnan(sample.run_scatter);
    line->run_scatter = line->has_run_scatter ? to_percent(sample.run_scatter) : 0;
    line->has_card_scatter = !isnan(sample.card_scatter);
    line->card_scatter = line->has_card_scatter ? to_percent(sample.card_scatter) : 0;
    line->has_cards = line->has_runs = TRUE;
    line->cards = (gint64)sample.cards;
    line->runs = (gint64)sample.runs;
    return line;
}

static double limit_at(Margin margin, Sample sample, const Metric *metric)
{
    double side = worse_side(metric);
    double share = sample.cards < ENOUGH_CARDS ? margin.share_with_few_cards : margin.share;
    double scatter = hypot(fmax(sample.run_scatter, 0), fmax(sample.card_scatter, 0));
    double distance = MAX(fabs(log1p(side * share)), margin.deviations * scatter);
    return figure_round(sample.value * exp(side * distance));
}

/* Loads of different lengths give the same line, and the one with more behind it stays. */
static void add_figure_line(Arena *arena, Pb__BaselineModel *model, Pb__BaselineLine *line,
                            Series series)
{
    for (gsize i = 0; catalogue_get(line->benchmark) && i < model->n_figures; i++) {
        const Pb__BaselineLine *known = model->figures[i];
        if (!g_str_equal(known->benchmark, line->benchmark) || known->library != line->library ||
            !line_fits(known, series) || !line_fits_version(known, series))
            continue;
        if (line->cards > known->cards || (line->cards == known->cards && line->runs > known->runs))
            model->figures[i] = line;
        return;
    }
    ARENA_APPEND(arena, model, figures, line);
}

static void note_cards(Learner *learner, Model *model, const DeviceList *devices, Series series)
{
    for (gsize i = 0; i < devices->len; i++) {
        const DeviceSeries *device = device_at(devices, i);
        g_hash_table_insert(model->runs, (gpointer)device->device,
                            (gpointer)device->figures[0]->run);
    }
    if (model->knows_usual || is_built_in_load(series.point->benchmark))
        return;
    Provenance usual = provenance_usual(devices);
    Fields fields = provenance_hardware(&usual, learner->arena);
    model->content->n_usual = 0;
    for (gsize i = 0; i < fields.count; i++)
        ARENA_APPEND(learner->arena, model->content, usual, fields.items[i]);
    model->knows_usual = catalogue_get(series.point->benchmark) != NULL;
}

static void learn_figure(Learner *learner, Model *model, Series series, const DeviceList *devices,
                         gint64 library)
{
    gboolean is_host_link = series_role(series, NULL) == ROLE_HOST_LINK;
    double tolerance;
    g_autoptr(DeviceList) near = devices_near_best(
        devices, series.metric, is_host_link ? HOST_LINK_TOLERANCE : CARD_TOLERANCE, &tolerance);
    Sample sample = sample_of(near, tolerance);
    Pb__BaselineLine *line = line_new(learner->arena, series, sample);
    line->unit = arena_strdup(learner->arena, series.metric->unit);
    line->has_library = library > 0;
    line->library = library;
    line->has_value = TRUE;
    line->value = figure_round(sample.value);
    /* What other hosts gave says nothing of this one's link. */
    line->has_warn = line->has_fail = !is_host_link;
    line->warn = limit_at(WARN, sample, series.metric);
    line->fail = limit_at(FAIL, sample, series.metric);
    add_figure_line(learner->arena, model->content, line, series);
    note_cards(learner, model, near, series);
}

/* Gives a line for each library that the devices' newest figures came from. Empties the list. */
static gboolean learn_by_library(Learner *learner, Model *model, Series series, DeviceList *devices,
                                 GError **error)
{
    g_autoptr(GArray) libraries = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gsize i = 0; i < devices->len; i++) {
        gint64 library = figure_library(learner->source, device_at(devices, i)->figures[0], error);
        if (library < 0)
            return FALSE;
        g_array_append_val(libraries, library);
    }
    while (devices->len > 0) {
        gint64 library = g_array_index(libraries, gint64, 0);
        g_autoptr(DeviceList) alike = g_ptr_array_new();
        for (guint i = devices->len; i-- > 0;) {
            if (g_array_index(libraries, gint64, i) != library)
                continue;
            g_ptr_array_add(alike, g_ptr_array_remove_index(devices, i));
            g_array_remove_index(libraries, i);
        }
        learn_figure(learner, model, series, alike, library);
    }
    return TRUE;
}

static Pb__BaselineLine *benchmark_line(Learner *learner, const Pb__BaselineLine *like)
{
    Pb__Baseline *content = learner->content;
    for (gsize i = content->n_scatter; i-- > 0;)
        if (g_str_equal(content->scatter[i]->benchmark, like->benchmark) &&
            g_str_equal(content->scatter[i]->metric, like->metric))
            return content->scatter[i];
    Pb__BaselineLine *line = wire_new(learner->arena, &pb__baseline_line__descriptor);
    line->benchmark = like->benchmark;
    line->metric = like->metric;
    ARENA_APPEND(learner->arena, content, scatter, line);
    return line;
}

/* Here a jump is what healthy cards do, so every run counts. */
static void learn_scatter(Learner *learner, Model *model, Series series, const DeviceList *devices)
{
    Sample sample = sample_of(devices, INFINITY);
    if (sample.runs == 1)
        return;
    Pb__BaselineLine *line = line_new(learner->arena, series, sample);
    Pb__BaselineLine *worst = benchmark_line(learner, line);
    worst->has_run_scatter |= line->has_run_scatter;
    worst->run_scatter = MAX(worst->run_scatter, line->run_scatter);
    worst->has_card_scatter |= line->has_card_scatter;
    worst->card_scatter = MAX(worst->card_scatter, line->card_scatter);
    if (sample.cards >= ENOUGH_CARDS && sample.runs - sample.cards >= ENOUGH_REPEATS)
        g_ptr_array_add(model->well_known, line);
}

static gboolean learn_family(const GroupSeries *family, gsize count, gpointer data, GError **error)
{
    Learner *learner = data;
    for (const GroupSeries *group = family; group < family + count; group++) {
        Series series = group->series;
        SeriesRole role = series_role(series, NULL);
        g_autoptr(DeviceList) usable = usable_devices(learner, group);
        /* What a link between cards gives depends on how they are joined. */
        if (role == ROLE_COUNT || usable->len == 0 || series.metric->better == NEITHER ||
            fields_find(series.point->params, "peer"))
            continue;
        Model *model = model_named(learner, group->group);
        if (role == ROLE_SPEED)
            learn_scatter(learner, model, series, usable);
        else if (!learn_by_library(learner, model, series, usable, error))
            return FALSE;
    }
    return TRUE;
}

/* Its scatter between cards stays the benchmark's: a few cards say too little of that. */
static void keep_steadier_series(Learner *learner, Model *model)
{
    for (guint i = 0; i < model->well_known->len; i++) {
        Pb__BaselineLine *line = model->well_known->pdata[i];
        double worst = benchmark_line(learner, line)->run_scatter;
        line->has_card_scatter = FALSE;
        if (worst > to_percent(STEADY_ENOUGH) && line->run_scatter < worst / 4)
            ARENA_APPEND(learner->arena, model->content, scatter, line);
    }
}

static gboolean add_usual_nvlinks(Learner *learner, Model *model, GError **error)
{
    static const char NAME[] = "nvlinks_active";
    g_autoptr(GPtrArray) runs = text_table_values(model->runs);
    g_autoptr(GHashTable) cards = cards_identify(learner->source, runs, error);
    if (!cards)
        return FALSE;
    g_autofree double *links = g_new(double, runs->len);
    gsize count = 0;
    for (guint i = 0; i < runs->len; i++) {
        const Card *card = g_hash_table_lookup(cards, runs->pdata[i]);
        links[count] = field_number(fields_find(card->start, NAME));
        count += !isnan(links[count]);
    }
    if (count > 0)
        ARENA_APPEND(learner->arena, model->content, usual,
                     field_new_real(learner->arena, NAME, floor(median_of(links, count))));
    return TRUE;
}

static gboolean finish_models(Learner *learner, GError **error)
{
    g_autoptr(GPtrArray) names = text_set_sorted(learner->models);
    for (guint i = 0; i < names->len; i++) {
        Model *model = model_named(learner, names->pdata[i]);
        keep_steadier_series(learner, model);
        if (!add_usual_nvlinks(learner, model, error))
            return FALSE;
        model->content->cards = g_hash_table_size(model->runs);
        model->content->has_cards = model->content->cards > 0;
        if (model->content->n_figures + model->content->n_scatter > 0)
            ARENA_APPEND(learner->arena, learner->content, models, model->content);
    }
    return TRUE;
}

static gboolean read_all(Learner *learner, const Filter *filter, FamilyVisitor visit,
                         GError **error)
{
    Selection selection = {filter, grouping_by(DIMENSION(model)),
                           examples_if_named(learner->source), LEARNING_RUNS};
    g_autoptr(Coverage) coverage = coverage_new(filter, learner->source->pool);
    return select_series(learner->source, &selection, coverage, visit, learner, error);
}

static gboolean check_not_empty(const Learner *learner, const Filter *filter, GError **error)
{
    if (learner->content->n_models + learner->content->n_scatter > 0)
        return TRUE;
    const char *no_match = NULL;
    if (!explain_no_match(learner->source, filter, &no_match, error))
        return FALSE;
    return fail(error, ERROR_INPUT, "there is nothing to learn from: %s",
                no_match ? no_match : "run the suite `health` on some cards first");
}

Learnt *baseline_learn(ObservationSource *source, const Filter *filter, const char *name,
                       GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Pb__Baseline *content = wire_new(arena, &pb__baseline__descriptor);
    content->format = BASELINE_FORMAT;
    content->version = BASELINE_VERSION;
    content->name = arena_strdup(arena, name);
    g_autoptr(GHashTable) unlike = text_set_new();
    g_autoptr(GHashTable) models = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, model_free);
    Learner learner = {source, arena, content, unlike, models};
    if (!read_all(&learner, filter, find_unlike, error) ||
        !read_all(&learner, filter, learn_family, error))
        return NULL;
    if (!finish_models(&learner, error) || !check_not_empty(&learner, filter, error))
        return NULL;
    Learnt *learnt = g_new(Learnt, 1);
    *learnt = (Learnt){baseline_new(g_steal_pointer(&arena), content), g_steal_pointer(&unlike)};
    return learnt;
}

void learnt_free(Learnt *learnt)
{
    baseline_free(learnt->baseline);
    g_hash_table_unref(learnt->unlike);
    g_free(learnt);
}
