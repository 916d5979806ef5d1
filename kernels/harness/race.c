#include "kernels/harness/race.h"

#include "catalogue/tuning.h"
#include "kernels/harness/backend.h"

struct Race {
    const Benchmark *benchmark;
    gint64 started_us;
    /* By the values of the sizes: each metric's best figure, or 0 while it has none. */
    GHashTable *best;
};

Race *race_new(const Benchmark *benchmark)
{
    const Pb__Kernel *kernel = benchmark->kernel;
    if (!kernel || !kernel->tuning || !kernel->tuning->has_budget_ms)
        return NULL;
    Race *race = g_new(Race, 1);
    *race = (Race){benchmark, g_get_monotonic_time(),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return race;
}

void race_free(Race *race)
{
    g_hash_table_unref(race->best);
    g_free(race);
}

gboolean race_is_over(const Race *race)
{
    gint64 spent_ms = (g_get_monotonic_time() - race->started_us) / 1000;
    return spent_ms >= race->benchmark->kernel->tuning->budget_ms;
}

static double *best_at(Race *race, Fields params)
{
    const Pb__Kernel *kernel = race->benchmark->kernel;
    g_autoptr(GString) key = g_string_new(NULL);
    for (gsize i = 0; i < kernel->n_params; i++) {
        const char *name = kernel->params[i]->name;
        g_autofree char *value = field_format(fields_find(params, name));
        if (kernel_param_is_size(kernel, name))
            g_string_append_printf(key, "%s\n", value);
    }
    if (!g_hash_table_contains(race->best, key->str)) {
        gsize metrics = 0;
        while (race->benchmark->metrics[metrics].name)
            metrics++;
        g_hash_table_insert(race->best, g_strdup(key->str), g_new0(double, metrics));
    }
    return g_hash_table_lookup(race->best, key->str);
}

void race_enter(Race *race, Trial *trial)
{
    trial_set_figures_to_beat(trial, best_at(race, trial_params(trial)));
}

void race_add_result(Race *race, const Pb__Result *result)
{
    /* A doubtful variant may be fast because it does not do the work. */
    if (result->reason)
        return;
    const Metric *metrics = race->benchmark->metrics;
    double *best = best_at(race, FIELDS_OF(result, params));
    for (gsize f = 0; f < result->n_figures; f++) {
        double value = result->figures[f]->value;
        gsize m = 0;
        while (!g_str_equal(metrics[m].name, result->figures[f]->metric))
            m++;
        if (best[m] == 0 || (metrics[m].better == LOWER ? value < best[m] : value > best[m]))
            best[m] = value;
    }
}
