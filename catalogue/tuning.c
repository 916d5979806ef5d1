#include "catalogue/tuning.h"

#include "catalogue/formula.h"
#include "catalogue/kernel_args.h"

#include <string.h>

gboolean is_launch_size(const char *name)
{
    return g_strv_contains((const char *[]){"block", "cluster", "grid", NULL}, name);
}

/* The kernel is given another amount of work, or is told of it. */
static gboolean changes_work(const Pb__Kernel *kernel, const char *name)
{
    g_autoptr(GPtrArray) args = kernel_list_args(kernel);
    for (guint i = 0; i < args->len; i++) {
        const Pb__Kernel__Arg *arg = args->pdata[i];
        if (formula_mentions(arg->count, name) || formula_mentions(arg->value, name) ||
            formula_mentions(arg->below, name))
            return TRUE;
    }
    return formula_mentions(kernel->bytes, name) || formula_mentions(kernel->operations, name);
}

static gboolean names_plain_param(const Pb__Kernel *kernel, const char *formula)
{
    for (gsize i = 0; i < kernel->n_params; i++) {
        const Pb__Kernel__Param *param = kernel->params[i];
        if (!param->defined && !is_launch_size(param->name) &&
            formula_mentions(formula, param->name))
            return TRUE;
    }
    return FALSE;
}

/* N in a count of `N * N`, but not TILE in one of `n / TILE`. */
static gboolean gives_count(const Pb__Kernel *kernel, const char *name)
{
    g_autoptr(GPtrArray) args = kernel_list_args(kernel);
    gboolean has_input = FALSE;
    for (guint i = 0; i < args->len; i++)
        has_input |=
            ((const Pb__Kernel__Arg *)args->pdata[i])->role == PB__KERNEL__ARG__ROLE__INPUT;
    for (guint i = 0; i < args->len; i++) {
        const Pb__Kernel__Arg *arg = args->pdata[i];
        if (has_input && arg->role != PB__KERNEL__ARG__ROLE__INPUT)
            continue;
        if (formula_mentions(arg->count, name) && !names_plain_param(kernel, arg->count))
            return TRUE;
    }
    return FALSE;
}

gboolean kernel_param_is_size(const Pb__Kernel *kernel, const char *name)
{
    const Pb__Kernel__Tuning *tuning = kernel->tuning;
    if (tuning && tuning->lists_sizes) {
        for (gsize i = 0; i < tuning->n_sizes; i++)
            if (g_str_equal(tuning->sizes[i], name))
                return TRUE;
        return FALSE;
    }
    for (gsize i = 0; i < kernel->n_params; i++)
        if (g_str_equal(kernel->params[i]->name, name) && !is_launch_size(name))
            return (kernel->params[i]->defined ? gives_count : changes_work)(kernel, name);
    return FALSE;
}

gboolean name_suggests_size(const char *name)
{
    return g_regex_match_simple("^([mnk]|(problem_|input_|array_|message_|batch_)?size|footprint|"
                                "bytes|elements|count|length|batch|rows|cols|columns|"
                                "operation|direction|arithmetic|dtype|precision)$",
                                name, G_REGEX_CASELESS, 0);
}
