#include "analysis/outliers/links.h"

#include "analysis/outliers/apart.h"
#include "analysis/outliers/link_blame.h"
#include "analysis/outliers/link_table.h"
#include "analysis/outliers/peers.h"
#include "analysis/outliers/ranking.h"
#include "analysis/provenance.h"
#include "analysis/scale.h"

#include <math.h>

/* The series of one model that differ only in their peer. */
typedef struct {
    Series series; /* without that parameter */
    const char *model;
    DeviceList *links;
} LinkFamily;

struct Links {
    ObservationSource *source;
    const OutliersOptions *options;
    Evidence *evidence;
    GPtrArray *families;
    GHashTable *by_series; /* a set of the same */
    Arena *arena;          /* for their links */
};

static void link_family_free(gpointer family)
{
    g_ptr_array_unref(((LinkFamily *)family)->links);
    g_free(family);
}

static guint link_family_hash(gconstpointer family)
{
    return g_direct_hash(((const LinkFamily *)family)->series.point);
}

static gboolean link_family_equal(gconstpointer left, gconstpointer right)
{
    const LinkFamily *a = left, *b = right;
    return a->series.point == b->series.point && a->series.metric == b->series.metric &&
           a->model == b->model;
}

Links *links_new(ObservationSource *source, const OutliersOptions *options, Evidence *evidence)
{
    Links *links = g_new(Links, 1);
    *links = (Links){source,
                     options,
                     evidence,
                     g_ptr_array_new_with_free_func(link_family_free),
                     g_hash_table_new(link_family_hash, link_family_equal),
                     arena_new()};
    return links;
}

void links_free(Links *links)
{
    g_hash_table_unref(links->by_series);
    g_ptr_array_unref(links->families);
    arena_free(links->arena);
    g_free(links);
}

gboolean is_between_cards(Series series)
{
    return worse_side(series.metric) != 0 &&
           !isnan(field_number(fields_find(series.point->params, PEER_PARAM)));
}

void links_hold(Links *links, Series series, const DeviceList *devices)
{
    LinkFamily key = {{pool_point(links->source->pool, series.point, PEER_PARAM), series.metric},
                      device_at(devices, 0)->figures[0]->run->model};
    LinkFamily *family = g_hash_table_lookup(links->by_series, &key);
    if (!family) {
        key.links = g_ptr_array_new();
        family = g_memdup2(&key, sizeof key);
        g_ptr_array_add(links->families, family);
        g_hash_table_add(links->by_series, family);
    }
    for (gsize i = 0; i < devices->len; i++)
        g_ptr_array_add(family->links, device_series_copy(links->arena, device_at(devices, i)));
}

/* What the hosts of one family come to. */
typedef struct {
    const Metric *metric;
    Tolerance tolerance;
    ObservationPool *pool;
    Scale scale;
    GArray *rows;
    DeviceList *judged;
    /* Each card's best link in the hosts where none is blamed, in a DeviceList for each wiring. */
    GHashTable *wirings;
} Survey;

static double *losses_of(const LinkTable *table, const Survey *survey)
{
    gsize cells = (gsize)table->cards * table->cards;
    double *losses = g_new(double, cells);
    for (gsize i = 0; i < cells; i++) {
        losses[i] = NAN;
        if (!table->cells[i])
            continue;
        g_auto(DeviceMedians) median =
            device_medians(survey->scale, &(DeviceList){(gpointer *)&table->cells[i], 1});
        losses[i] = worse_side(survey->metric) * median.centres[0];
    }
    return losses;
}

static char *describe_blame(const LinkBlame *blame, const LinkTable *table)
{
    gint64 index = table->indices[blame->other];
    g_autofree char *other = index >= 0
                                 ? g_strdup_printf("card %" G_GINT64_FORMAT, index)
                                 : g_strdup(device_at(table->card_list, blame->other)->device);
    if (blame->is_shared)
        return g_strdup_printf("the link to %s; either end may be at fault", other);
    if (blame->slow_links == 1)
        return g_strdup_printf("the link to %s", other);
    if (blame->slow_links * 2 > blame->links)
        return g_strdup("its links to most other cards");
    return g_strdup_printf("its links to %s and %u more", other, blame->slow_links - 1);
}

static OutlierRow row_of_blame(const LinkBlame *blame, const LinkTable *table, LinkMatrix matrix,
                               const Survey *survey)
{
    /* The card's own figure, unless only its peer's is slow. */
    guint from = blame->card, to = blame->other;
    double shortfall = link_loss(matrix, from, to) - blame->expected;
    if (!(matrix.losses[from * matrix.cards + to] - blame->expected >= shortfall / 2)) {
        from = blame->other;
        to = blame->card;
    }
    const DeviceSeries *link = link_at(table, from, to);
    const Observation *own =
        (from == blame->card ? link : device_at(table->card_list, blame->card))->figures[0];
    Provenance provenance = provenance_of(own), usual = provenance_usual(table->card_list);
    int side = worse_side(survey->metric);
    OutlierRow row = {
        .run = own->run,
        .series = {link->figures[0]->point, survey->metric},
        .role = survey->tolerance.role,
        .value = scale_value(survey->scale, side * matrix.losses[from * matrix.cards + to]),
        .peer_value = scale_value(survey->scale, side * blame->expected),
        .distance = side * blame->deviations,
        .p = student_tail(blame->deviations, matrix.cards),
        .is_certain = TRUE,
        .verdict = VERDICT_WORSE,
        .peers = matrix.cards - 1,
        .runs = link->runs,
        .cause = pool_take_text(survey->pool, provenance_unlike_peers(&provenance, &usual)),
        .flags = device_flags(link),
    };
    g_autofree char *words = describe_blame(blame, table);
    lead_cause_with(&row, words, survey->pool);
    return row;
}

/* Hosts are wired alike if they have as many cards, and those as many fast links. */
static void join_wiring(Survey *survey, const LinkTable *table, LinkMatrix matrix)
{
    g_autoptr(DeviceList) best_links = g_ptr_array_new();
    guint most_fast = 0;
    for (guint card = 0; card < table->cards; card++) {
        const double *losses = matrix.losses + (gsize)card * table->cards;
        guint best = card, fast = 0;
        for (guint peer = 0; peer < table->cards; peer++)
            if (link_at(table, card, peer) && !(losses[peer] >= losses[best]))
                best = peer;
        for (guint peer = 0; peer < table->cards; peer++)
            fast += losses[peer] - losses[best] < GROSS_LOSS;
        most_fast = MAX(most_fast, fast);
        if (best != card)
            g_ptr_array_add(best_links, (gpointer)link_at(table, card, best));
    }
    gpointer wiring = GUINT_TO_POINTER(table->cards << 16 | most_fast);
    if (!g_hash_table_contains(survey->wirings, wiring))
        g_hash_table_insert(survey->wirings, wiring, g_ptr_array_new());
    g_ptr_array_extend(g_hash_table_lookup(survey->wirings, wiring), best_links, NULL, NULL);
}

static void survey_host(Survey *survey, const LinkTable *table)
{
    g_autofree double *losses = losses_of(table, survey);
    LinkMatrix matrix = {table->cards, losses};
    double min_size = worse_side(survey->metric) * survey->tolerance.min_size;
    g_autoptr(GArray) blamed =
        blame_links(matrix, scale_distance(survey->scale, MAX(min_size, -1)));
    for (guint i = 0; i < blamed->len; i++) {
        OutlierRow row = row_of_blame(&g_array_index(blamed, LinkBlame, i), table, matrix, survey);
        g_array_append_val(survey->rows, row);
    }
    if (blamed->len == 0)
        join_wiring(survey, table, matrix);
    else
        g_ptr_array_extend(survey->judged, table->card_list, NULL, NULL);
}

/* A host whose links are all slow has nothing amiss within. But hosts of one shape need not be
 * built alike, so the loss must be gross, and the slow ones no more than half. */
static void survey_wiring(Survey *survey, DeviceList *best_links)
{
    g_ptr_array_extend(survey->judged, best_links, NULL, NULL);
    g_autoptr(GArray) rows = rows_apart(best_links, survey->metric,
                                        tolerance_between_hosts(survey->tolerance), survey->pool);
    for (guint i = 0; i < rows->len && rows->len * 2 <= best_links->len; i++) {
        OutlierRow row = g_array_index(rows, OutlierRow, i);
        if (row.verdict != VERDICT_WORSE)
            continue;
        lead_cause_with(&row, "all the links in its host, as with a lost bridge or switch",
                        survey->pool);
        g_array_append_val(survey->rows, row);
    }
}

/* Where the peers are unknown, each value of the parameter is a series like any other. */
static void judge_each_peer(const Links *links, const LinkFamily *family, const DeviceList *rest)
{
    g_autoptr(GHashTable) by_point =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    for (guint i = 0; i < rest->len; i++) {
        const Point *point = device_at(rest, i)->figures[0]->point;
        DeviceList *devices = g_hash_table_lookup(by_point, point);
        if (!devices) {
            g_hash_table_insert(by_point, (gpointer)point, devices = g_ptr_array_new());
            g_ptr_array_add(in_order, devices);
        }
        g_ptr_array_add(devices, rest->pdata[i]);
    }
    Tolerance tolerance = tolerance_of(family->series, family->model, links->options);
    for (guint i = 0; i < in_order->len; i++)
        judge_series(links->evidence, in_order->pdata[i], family->series.metric, tolerance,
                     links->source->pool);
}

static gboolean judge_family(const Links *links, const LinkFamily *family, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(OutlierRow));
    g_autoptr(DeviceList) judged = g_ptr_array_new(), unplaced = g_ptr_array_new();
    g_autoptr(GHashTable) wirings =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Survey survey = {
        .metric = family->series.metric,
        .tolerance = tolerance_of_links(family->series, family->model, links->options),
        .pool = links->source->pool,
        .scale = scale_for(family->links),
        .rows = rows,
        .judged = judged,
        .wirings = wirings,
    };
    g_autoptr(GPtrArray) hosts = devices_by_host(family->links);
    for (guint i = 0; i < hosts->len; i++) {
        g_autoptr(LinkTable) table = link_table_new(hosts->pdata[i], links->source, error);
        if (!table)
            return FALSE;
        if (table->cards > 0)
            survey_host(&survey, table);
        else
            g_ptr_array_extend(unplaced, hosts->pdata[i], NULL, NULL);
    }
    g_autoptr(GList) lists = g_hash_table_get_values(wirings);
    for (const GList *list = lists; list; list = list->next) {
        if (((DeviceList *)list->data)->len >= MIN_CARDS)
            survey_wiring(&survey, list->data);
        else
            evidence_add_unjudged(links->evidence, list->data);
    }
    evidence_add_test(links->evidence, judged, survey.tolerance, NULL);
    evidence_add_rows(links->evidence, rows, survey.tolerance);
    judge_each_peer(links, family, unplaced);
    return TRUE;
}

gboolean links_judge(Links *links, GError **error)
{
    for (guint i = 0; i < links->families->len; i++) {
        const LinkFamily *family = links->families->pdata[i];
        if (evidence_is_about_any(links->evidence, family->links) &&
            !judge_family(links, family, error))
            return FALSE;
    }
    g_hash_table_remove_all(links->by_series);
    g_ptr_array_set_size(links->families, 0);
    arena_free(links->arena);
    links->arena = arena_new();
    return TRUE;
}
