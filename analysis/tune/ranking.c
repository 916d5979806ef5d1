#include "analysis/tune/ranking.h"

#include "base/compare.h"
#include "base/statistics.h"

#include <math.h>

/* What the interval of a single run counts for in a t-test: the harness takes nine samples. */
enum { FREEDOM_OF_A_RUN = 8 };

static const Observation *figure_at(const TunedVariant *variant, guint index)
{
    return variant->figures->pdata[index];
}

static gsize count_devices(const TunedVariant *variant)
{
    g_autoptr(GHashTable) devices = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < variant->figures->len; i++)
        g_hash_table_add(devices, (gpointer)figure_at(variant, i)->run->device);
    return g_hash_table_size(devices);
}

/* With `levels`, each value is divided by its card's level, as if the typical card had measured it.
 */
static GArray *values_of(const TunedVariant *variant, GHashTable *levels)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < variant->figures->len; i++) {
        const Observation *figure = figure_at(variant, i);
        const double *level = levels ? g_hash_table_lookup(levels, figure->run->device) : NULL;
        double value = level ? figure->value / *level : figure->value;
        g_array_append_val(values, value);
    }
    return values;
}

static void add_ratios(GHashTable *by_device, const TunedVariant *variant)
{
    g_autoptr(GArray) values = values_of(variant, NULL);
    double median = median_of_array(values);
    for (guint i = 0; i < values->len; i++) {
        gpointer device = (gpointer)figure_at(variant, i)->run->device;
        double ratio = figure_at(variant, i)->value / median;
        if (!isfinite(ratio) || ratio <= 0)
            continue;
        if (!g_hash_table_contains(by_device, device))
            g_hash_table_insert(by_device, device, g_array_new(FALSE, FALSE, sizeof(double)));
        g_array_append_val(g_hash_table_lookup(by_device, device), ratio);
    }
}

/* How far each card's figures lie above the others' in all variants alike. That is no noise, and
 * must not favour a variant that only a fast card has measured. */
static GHashTable *find_card_levels(const Ranking *ranking)
{
    g_autoptr(GHashTable) ratios =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint v = 0; v < ranking->ranked->len; v++)
        if (count_devices(ranking->ranked->pdata[v]) > 1)
            add_ratios(ratios, ranking->ranked->pdata[v]);
    GHashTable *levels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GHashTableIter iter;
    gpointer device, own;
    for (g_hash_table_iter_init(&iter, ratios); g_hash_table_iter_next(&iter, &device, &own);)
        g_hash_table_insert(levels, device,
                            g_memdup2(&(double){median_of_array(own)}, sizeof(double)));
    return levels;
}

static void estimate(TunedVariant *variant, GHashTable *levels)
{
    g_autoptr(GArray) values = values_of(variant, levels);
    Moments moments = moments_of((const double *)(gpointer)values->data, values->len);
    const Observation *newest = figure_at(variant, 0);
    variant->value = median_of_array(values);
    variant->runs = values->len;
    variant->devices = count_devices(variant);
    if (values->len > 1)
        variant->standard_error = sqrt(moments.squares / (moments.count - 1) / moments.count);
    else if (!isnan(newest->low))
        variant->standard_error =
            (newest->high - newest->low) / 2 / student_quantile(0.95, FREEDOM_OF_A_RUN);
    for (guint i = 0; i < values->len; i++)
        variant->flags |= observation_flags(figure_at(variant, i));
}

/* A doubtful variant may be fast because it does not do the work, so it comes after all others. */
static int compare_doubt(const TunedVariant *a, const TunedVariant *b)
{
    return COMPARE(a->flags & FLAG_DOUBTFUL, b->flags & FLAG_DOUBTFUL);
}

static int best_first(gconstpointer left, gconstpointer right, gpointer ranking)
{
    const TunedVariant *a = *(TunedVariant *const *)left, *b = *(TunedVariant *const *)right;
    int order = compare_doubt(a, b);
    if (order)
        return order;
    return ((const Ranking *)ranking)->better == LOWER ? COMPARE(a->value, b->value)
                                                       : COMPARE(b->value, a->value);
}

static double freedom_of(const TunedVariant *variant)
{
    return variant->runs > 1 ? (double)variant->runs - 1 : FREEDOM_OF_A_RUN;
}

static gboolean are_tied(const TunedVariant *leader, const TunedVariant *other, double tie)
{
    double noise = student_quantile(0.95, freedom_of(leader) + freedom_of(other)) *
                   hypot(leader->standard_error, other->standard_error);
    return compare_doubt(leader, other) == 0 &&
           fabs(other->value - leader->value) <= MAX(tie * fabs(leader->value), noise);
}

void ranking_sort(Ranking *ranking, double tie)
{
    GPtrArray *variants = ranking->ranked;
    g_autoptr(GHashTable) levels = find_card_levels(ranking);
    for (guint i = 0; i < variants->len; i++)
        estimate(variants->pdata[i], levels);
    g_ptr_array_sort_with_data(variants, best_first, ranking);
    /* Each is held against the first of its rank, so that a chain of small steps is no tie. */
    TunedVariant *leader = NULL;
    for (guint i = 0; i < variants->len; i++) {
        TunedVariant *variant = variants->pdata[i];
        if (leader && are_tied(leader, variant, tie)) {
            variant->rank = leader->rank;
            variant->tied = leader->tied = TRUE;
        } else {
            leader = variant;
            variant->rank = i + 1;
        }
    }
}

double ranking_ratio(const Ranking *ranking, const TunedVariant *variant)
{
    double best = ((const TunedVariant *)ranking->ranked->pdata[0])->value;
    return variant->value == best ? 1 : variant->value / best;
}
