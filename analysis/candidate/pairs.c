#include "analysis/candidate/pairs.h"

#include "analysis/role.h"
#include "catalogue/counterparts.h"

const char *const GATE_TAG_VALUES[] = {[BASE] = "base", [CANDIDATE] = "candidate"};

/* What one spec gave. Both arrays are in the order first met. */
typedef struct {
    GPtrArray *benchmarks;
    GHashTable *points;       /* an array for each benchmark */
    GHashTable *observations; /* an array for each point */
} Measured;

static GHashTable *lists_new(GHashFunc hash, GEqualFunc equal, GDestroyNotify free_key)
{
    return g_hash_table_new_full(hash, equal, free_key, (GDestroyNotify)g_ptr_array_unref);
}

/* Returns whether it is the first under that key. */
static gboolean lists_add(GHashTable *lists, gconstpointer key, gconstpointer item)
{
    GPtrArray *list = g_hash_table_lookup(lists, key);
    if (!list)
        g_hash_table_insert(lists, (gpointer)key, list = g_ptr_array_new());
    g_ptr_array_add(list, (gpointer)item);
    return list->len == 1;
}

static Measured gather(const GArray *observations, const char *tag)
{
    Measured measured = {g_ptr_array_new(), lists_new(NULL, NULL, NULL),
                         lists_new(NULL, NULL, NULL)};
    for (guint i = 0; i < observations->len; i++) {
        const Observation *observation = &g_array_index(observations, Observation, i);
        const Point *point = observation->point;
        if (g_strcmp0(field_string(fields_find(observation->run->tags, GATE_TAG)), tag) != 0)
            continue;
        if (lists_add(measured.observations, point, observation) &&
            lists_add(measured.points, point->benchmark, point))
            g_ptr_array_add(measured.benchmarks, (gpointer)point->benchmark);
    }
    return measured;
}

static void measured_clear(Measured *measured)
{
    g_ptr_array_unref(measured->benchmarks);
    g_hash_table_unref(measured->points);
    g_hash_table_unref(measured->observations);
}

static void pair_free(gpointer data)
{
    Pair *pair = data;
    g_ptr_array_unref(pair->observations[BASE]);
    g_ptr_array_unref(pair->observations[CANDIDATE]);
    g_free(pair);
}

static void add_pairs(GPtrArray *pairs, const Measured *specs, const Point *base,
                      const Point *candidate)
{
    const Point *points[] = {base, candidate};
    g_autoptr(GHashTable) by_model = g_hash_table_new(NULL, NULL);
    for (int side = BASE; side < BOTH; side++) {
        const GPtrArray *all = g_hash_table_lookup(specs[side].observations, points[side]);
        for (guint i = 0; all && i < all->len; i++) {
            const char *model = ((const Observation *)all->pdata[i])->run->model;
            Pair *pair = g_hash_table_lookup(by_model, model);
            if (!pair) {
                pair = g_new(Pair, 1);
                *pair = (Pair){{base, candidate}, model, {g_ptr_array_new(), g_ptr_array_new()}};
                g_hash_table_insert(by_model, (gpointer)model, pair);
                g_ptr_array_add(pairs, pair);
            }
            g_ptr_array_add(pair->observations[side], all->pdata[i]);
        }
    }
}

static GArray *list_params(const GPtrArray *points)
{
    GArray *params = g_array_new(FALSE, FALSE, sizeof(Fields));
    for (guint i = 0; i < points->len; i++)
        g_array_append_vals(params, &((const Point *)points->pdata[i])->params, 1);
    return params;
}

static const char *key_of(Arena *arena, const Point *point, const char *const *names)
{
    GString *key = g_string_new(NULL);
    for (; *names; names++) {
        g_autofree char *value = field_format(fields_find(point->params, *names));
        g_string_append_printf(key, "%s\n", value ? value : "");
    }
    return arena_adopt(arena, g_string_free(key, FALSE));
}

/* Notes in `paired` each of the base's points that has a counterpart. */
static void pair_points(GPtrArray *pairs, const Measured *specs, const GPtrArray *bases,
                        const GPtrArray *candidates, GHashTable *paired)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) base_params = list_params(bases);
    g_autoptr(GArray) candidate_params = list_params(candidates);
    g_autofree const char **names = counterpart_keys(base_params, candidate_params);
    g_autoptr(GHashTable) by_key = lists_new(g_str_hash, g_str_equal, NULL);
    for (guint i = 0; i < bases->len; i++)
        lists_add(by_key, key_of(arena, bases->pdata[i], names), bases->pdata[i]);
    for (guint i = 0; i < candidates->len; i++) {
        const Point *candidate = candidates->pdata[i];
        const GPtrArray *alike = g_hash_table_lookup(by_key, key_of(arena, candidate, names));
        if (!alike)
            add_pairs(pairs, specs, NULL, candidate);
        for (guint b = 0; alike && b < alike->len; b++) {
            add_pairs(pairs, specs, alike->pdata[b], candidate);
            g_hash_table_add(paired, alike->pdata[b]);
        }
    }
}

static const char *only_kernel(const Measured *measured)
{
    const char *found = NULL;
    for (guint i = 0; i < measured->benchmarks->len; i++) {
        const char *benchmark = measured->benchmarks->pdata[i];
        if (is_users_kernel(benchmark) && found)
            return NULL;
        found = is_users_kernel(benchmark) ? benchmark : found;
    }
    return found;
}

/* If each spec has one kernel, they are paired whatever their names, as in spec_check_against(). */
static const GPtrArray *find_base_points(const Measured *specs, const char *benchmark)
{
    const char *kernel = only_kernel(&specs[BASE]);
    gboolean may_be_renamed = kernel && benchmark == only_kernel(&specs[CANDIDATE]);
    return g_hash_table_lookup(specs[BASE].points, may_be_renamed ? kernel : benchmark);
}

GPtrArray *pairs_find(const GArray *observations)
{
    Measured specs[] = {gather(observations, GATE_TAG_VALUES[BASE]),
                        gather(observations, GATE_TAG_VALUES[CANDIDATE])};
    GPtrArray *pairs = g_ptr_array_new_with_free_func(pair_free);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    for (guint b = 0; b < specs[CANDIDATE].benchmarks->len; b++) {
        const char *benchmark = specs[CANDIDATE].benchmarks->pdata[b];
        const GPtrArray *bases = find_base_points(specs, benchmark);
        const GPtrArray *candidates = g_hash_table_lookup(specs[CANDIDATE].points, benchmark);
        if (bases)
            pair_points(pairs, specs, bases, candidates, paired);
        for (guint i = 0; !bases && i < candidates->len; i++)
            add_pairs(pairs, specs, NULL, candidates->pdata[i]);
    }
    for (guint b = 0; b < specs[BASE].benchmarks->len; b++) {
        const GPtrArray *points =
            g_hash_table_lookup(specs[BASE].points, specs[BASE].benchmarks->pdata[b]);
        for (guint i = 0; i < points->len; i++)
            if (!g_hash_table_contains(paired, points->pdata[i]))
                add_pairs(pairs, specs, points->pdata[i], NULL);
    }
    measured_clear(&specs[BASE]);
    measured_clear(&specs[CANDIDATE]);
    return pairs;
}
