#include "catalogue/tuning.h"

#include "catalogue/kernel_args.h"

#include <string.h>

static gboolean is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

gboolean formula_names(const char *formula, const char *name)
{
    gsize length = strlen(name);
    for (const char *at = formula; at && *at; at++)
        if (g_ascii_strncasecmp(at, name, length) == 0 && !is_name_character(at[length]) &&
            (at == formula || !is_name_character(at[-1])))
            return TRUE;
    return FALSE;
}

static gboolean is_launch_size(const char *name)
{
    return g_strv_contains((const char *[]){"block", "cluster", "grid", NULL}, name);
}

/* The kernel is given another amount of work, or is told of it. */
static gboolean changes_work(const Pb__Kernel *kernel, const char *name)
{
    g_autoptr(GPtrArray) args = kernel_list_args(kernel);
    for (guint i = 0; i < args->len; i++) {
        const Pb__Kernel__Arg *arg = args->pdata[i];
        if (formula_names(arg->count, name) || formula_names(arg->value, name) ||
            formula_names(arg->below, name))
            return TRUE;
    }
    return formula_names(kernel->bytes, name) || formula_names(kernel->operations, name);
}

static gboolean names_plain_param(const Pb__Kernel *kernel, const char *formula)
{
    for (gsize i = 0; i < kernel->n_params; i++) {
        const Pb__Kernel__Param *param = kernel->params[i];
        if (!param->defined && !is_launch_size(param->name) && formula_names(formula, param->name))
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
        if (formula_names(arg->count, name) && !names_plain_param(kernel, arg->count))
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
