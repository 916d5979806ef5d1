#include "spec/check_against.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/counterparts.h"
#include "catalogue/user_kernel.h"

#include <math.h>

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

/* Another order of sums, or a fused multiply, moves the last digits. */
static double usual_tolerance(ElementFormat format)
{
    static const double BY_BYTES[] = {[1] = 0.125, [2] = 2e-3, [4] = 1e-5, [8] = 1e-12};
    if (format.encoding < FLOATING)
        return 0;
    return format.encoding == BRAIN_FLOATING ? 1.6e-2 : BY_BYTES[format.bytes];
}

/* A check has one tolerance for all outputs, so the finest type decides. */
static const char *choose_tolerance(Arena *arena, const Pb__Kernel *kernel, const Pb__Kernel *base)
{
    if (kernel->check && !g_str_equal(kernel->check->tolerance, "0"))
        return kernel->check->tolerance;
    double finest = INFINITY;
    g_autoptr(GPtrArray) args = kernel_list_args(base);
    for (guint i = 0; i < args->len; i++)
        if (arg_is_output(args->pdata[i]))
            finest = MIN(finest, usual_tolerance(arg_format(args->pdata[i])));
    char *text = arena_alloc(arena, G_ASCII_DTOSTR_BUF_SIZE);
    return g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%g", finest);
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
    check->tolerance =
        arena_strdup(arena, tolerance ? tolerance : choose_tolerance(arena, kernel, check->kernel));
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
