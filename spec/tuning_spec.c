#include "spec/tuning_spec.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/tuning.h"

#include <math.h>

static Pb__Kernel__Tuning *tuning_of(Arena *arena, const Benchmark *benchmark)
{
    Pb__Kernel *kernel = (Pb__Kernel *)benchmark->kernel;
    if (!kernel->tuning)
        kernel->tuning = wire_new(arena, &pb__kernel__tuning__descriptor);
    return kernel->tuning;
}

static gboolean add_size(Arena *arena, const Benchmark *benchmark, const char *name, GError **error)
{
    g_autofree const char **names = benchmark_param_names(benchmark);
    if (g_ascii_strcasecmp(name, NO_SIZES) == 0)
        return TRUE;
    int index = text_lookup("parameter", name, names, error);
    if (index >= 0)
        ARENA_APPEND(arena, tuning_of(arena, benchmark), sizes, (char *)names[index]);
    return index >= 0;
}

gboolean tuning_read_sizes(Arena *arena, const Benchmark *benchmark, const Node *entry,
                           const char *const *overrides, GError **error)
{
    const Node *sizes = node_member(entry, "sizes");
    if (!sizes && !*overrides)
        return TRUE;
    Pb__Kernel__Tuning *tuning = tuning_of(arena, benchmark);
    tuning->has_lists_sizes = tuning->lists_sizes = TRUE;
    for (const char *const *name = overrides; *name; name++)
        if (!add_size(arena, benchmark, *name, error))
            return fail_in(error, "--size: %s", benchmark->name);
    if (*overrides || (sizes->kind == NODE_LIST && sizes->n_items == 0))
        return TRUE;
    const Node **name = node_scalars(arena, sizes, "sizes", error);
    if (!name)
        return FALSE;
    for (; *name; name++)
        if (!add_size(arena, benchmark, (*name)->text, error))
            return node_blame(*name, error);
    return TRUE;
}

/* A good variant then comes early and sets the bar, and a budget that runs out has sampled the
 * whole space. Every card gets the same order, so that they have variants in common. */
static void shuffle(Experiment *experiment)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize left = experiment->n_points; left > 1; left--) {
        Pb__Point **drawn = &experiment->points[g_rand_int_range(random, 0, (gint32)left)];
        Pb__Point *last = experiment->points[left - 1];
        experiment->points[left - 1] = *drawn;
        *drawn = last;
    }
}

gboolean tuning_apply_budget(const Spec *spec, GError **error)
{
    if (!spec->policy.budget_s)
        return TRUE;
    double points = 0;
    for (guint i = 0; i < spec->experiments->len; i++) {
        const Experiment *experiment = spec->experiments->pdata[i];
        points += experiment->benchmark->kernel ? (double)experiment->n_points : 0;
    }
    if (points == 0)
        return fail(error, ERROR_INPUT, "a budget is for your own kernels, and the spec has none");
    double ms_a_point = 1e3 * (double)spec->policy.budget_s / (double)spec->policy.repeats / points;
    for (guint i = 0; i < spec->experiments->len; i++) {
        Experiment *experiment = spec->experiments->pdata[i];
        if (!experiment->benchmark->kernel)
            continue;
        Pb__Kernel__Tuning *tuning = tuning_of(spec->arena, experiment->benchmark);
        tuning->has_budget_ms = TRUE;
        tuning->budget_ms = MAX(1, llround(ms_a_point * (double)experiment->n_points));
        shuffle(experiment);
    }
    return TRUE;
}
