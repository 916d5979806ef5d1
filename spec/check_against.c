#include "spec/check_against.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/counterparts.h"
#include "catalogue/user_kernel.h"

/* The experiments, by their kernels' names. */
static GHashTable *find_kernels(const Spec *spec, const char *side, GError **error)
{
    g_autoptr(GHashTable) kernels = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < spec->experiments->len; i++) {
        Experiment *experiment = spec->experiments->pdata[i];
        const Pb__Kernel *kernel = experiment->benchmark->kernel;
        if (kernel && !g_hash_table_insert(kernels, kernel->name, experiment)) {
            fail(error, ERROR_INPUT, "the %s has two kernels named %s; give each its own name",
                 side, kernel->name);
            return NULL;
        }
    }
    return g_steal_pointer(&kernels);
}

static const Experiment *only_one(GHashTable *kernels)
{
    g_autoptr(GList) all = g_hash_table_get_values(kernels);
    return all && !all->next ? all->data : NULL;
}

static GArray *list_params(const Experiment *experiment)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Fields));
    for (gsize i = 0; i < experiment->n_points; i++)
        g_array_append_vals(points, &FIELDS_OF(experiment->points[i], params), 1);
    return points;
}

/* NAME=VALUE for each parameter that the base does not take from the candidate's point. */
static void add_own_values(Arena *arena, Pb__Kernel__Check *check, const Experiment *base,
                           const Experiment *candidate)
{
    g_autoptr(GArray) base_points = list_params(base);
    g_autoptr(GArray) candidate_points = list_params(candidate);
    g_autofree const char **keys = counterpart_keys(base_points, candidate_points);
    for (gsize i = 0; i < base->points[0]->n_params; i++) {
        const Pb__Field *param = base->points[0]->params[i];
        g_autofree char *value = field_format(param);
        if (!g_strv_contains(keys, param->name))
            ARENA_APPEND(arena, check, against,
                         arena_adopt(arena, g_strconcat(param->name, "=", value, NULL)));
    }
}

static const char *choose_tolerance(const Pb__Kernel *kernel)
{
    gboolean has_own = kernel->check && !g_str_equal(kernel->check->tolerance, "0");
    return has_own ? kernel->check->tolerance : KERNEL_USUAL_TOLERANCE;
}

static void check_experiment(Arena *arena, Experiment *candidate, const Experiment *base,
                             const char *tolerance)
{
    const Pb__Kernel *kernel = candidate->benchmark->kernel;
    Pb__Kernel *copy = wire_copy(arena, &kernel->base);
    Benchmark *checked = arena_adopt(arena, g_memdup2(candidate->benchmark, sizeof *checked));
    checked->kernel = copy;
    candidate->benchmark = checked;
    copy->check = NULL;
    if (!kernel_has_output(base->benchmark->kernel))
        return;
    Pb__Kernel__Check *check = copy->check = wire_new(arena, &pb__kernel__check__descriptor);
    check->kernel = wire_copy(arena, &base->benchmark->kernel->base);
    check->kernel->check = NULL;
    check->tolerance = arena_strdup(arena, tolerance ? tolerance : choose_tolerance(kernel));
    add_own_values(arena, check, base, candidate);
}

gboolean tolerance_check(const char *tolerance, GError **error)
{
    if (tolerance && !text_check_form(tolerance, "^\\d{1,9}(\\.\\d{1,20})?([eE]-?\\d{1,2})?$",
                                      "a number, such as 1e-4", error))
        return fail_in(error, "--tolerance");
    return TRUE;
}

gboolean spec_check_against(Spec *candidate, const Spec *base, const char *tolerance,
                            GError **error)
{
    if (!tolerance_check(tolerance, error))
        return FALSE;
    g_autoptr(GHashTable) bases = find_kernels(base, "base", error);
    g_autoptr(GHashTable) kernels = bases ? find_kernels(candidate, "candidate", error) : NULL;
    if (!kernels)
        return FALSE;
    GHashTableIter iter;
    gpointer name, experiment;
    for (g_hash_table_iter_init(&iter, kernels);
         g_hash_table_iter_next(&iter, &name, &experiment);) {
        const Experiment *reference = only_one(kernels) && only_one(bases)
                                          ? only_one(bases)
                                          : g_hash_table_lookup(bases, name);
        if (reference)
            check_experiment(candidate->arena, experiment, reference, tolerance);
    }
    return TRUE;
}
