#include "catalogue/user_kernel.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/attachments.h"
#include "catalogue/code.h"

#include <string.h>

const Metric KERNEL_METRICS[] = {
    {"time", "us", LOWER},         {"cold_time", "us", LOWER},
    {"bandwidth", "GB/s", HIGHER}, {"cold_bandwidth", "GB/s", HIGHER},
    {"rate", "G/s", HIGHER},       {"registers", "registers", NEITHER},
    {"local_bytes", "B", LOWER},   {"shared_bytes", "B", NEITHER},
    {"occupancy", "%", NEITHER},   {0},
};

gboolean kernel_check_name(const char *name, GError **error)
{
    return text_check_form(name, "^[A-Za-z_]\\w{0,63}$", "a name of up to 64 letters, digits and _",
                           error);
}

gboolean kernel_check_word(const char *word, GError **error)
{
    return text_check_form(word, "^[\\w:.<>* +-]{1,48}$",
                           "up to 48 letters, digits and any of _:.<>*+-", error);
}

gboolean kernel_check_entry(const char *entry, GError **error)
{
    return text_check_form(entry, "^[A-Za-z_][\\w:]{0,99}(<[\\w:<>,* ]{1,99}>)?$",
                           "a __global__ function, such as scale or scale<float, N>", error);
}

gboolean kernel_check_option(const char *option, GError **error)
{
    return text_check_form(
        option,
        "^-lineinfo$|^--(use_fast_math|extra-device-vectorization|restrict|std=c\\+\\+\\d\\d|"
        "maxrregcount=\\d{1,3}|(ftz|fmad|prec-div|prec-sqrt)=(true|false))$",
        "one of -lineinfo, --use_fast_math, --maxrregcount=N, --std=c++NN, --restrict, "
        "--extra-device-vectorization, or --ftz, --fmad, --prec-div or --prec-sqrt "
        "with =true or =false",
        error);
}

static gboolean check_count(const char *what, gsize count, gsize least, gsize most, GError **error)
{
    return (count >= least && count <= most) ||
           fail(error, ERROR_INPUT, "a kernel may have %zu to %zu %s, not %zu", least, most, what,
                count);
}

static gsize source_bytes(const Pb__Kernel *kernel)
{
    gsize bytes = 0;
    for (gsize f = 0; f < kernel->n_files; f++) {
        bytes += strlen(kernel->files[f]->name);
        for (gsize i = 0; i < kernel->files[f]->n_lines; i++)
            bytes += strlen(kernel->files[f]->lines[i]) + 1;
    }
    return bytes;
}

static gboolean check_counts(const Pb__Kernel *kernel, GError **error)
{
    const struct {
        const char *what;
        gsize count, min, max;
    } counts[] = {
        {"files", kernel->n_files + kernel->n_binaries, 1, 16},
        {"include folders", kernel->n_includes, 0, 16},
        {"bytes of source", source_bytes(kernel), !kernel->n_binaries, KERNEL_MAX_SOURCE_BYTES},
        {"options", kernel->n_options, 0, 16},
        {"parameters", kernel->n_params, 0, KERNEL_MAX_PARAMS},
        {"sides of a grid", kernel->n_grid, 1, 3},
        {"sides of a block", kernel->n_block, 1, 3},
        {"sides of a cluster", kernel->n_cluster, 0, 3},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        if (!check_count(counts[i].what, counts[i].count, counts[i].min, counts[i].max, error))
            return FALSE;
    return TRUE;
}

/* Source, includes and macros would have no effect on a compiled kernel, so they are refused. */
static gboolean check_binaries(const Pb__Kernel *kernel, GError **error)
{
    gboolean has_macros = FALSE, has_cubin = FALSE;
    gint64 bytes = 0;
    for (gsize i = 0; i < kernel->n_params; i++)
        has_macros |= kernel->params[i]->defined;
    for (gsize i = 0; i < kernel->n_binaries; i++) {
        has_cubin |= !attachment_is_ptx(kernel->binaries[i]);
        bytes += kernel->binaries[i]->size;
    }
    if (kernel->n_files > 0 || kernel->n_includes > 0 || has_macros)
        return fail(error, ERROR_INPUT,
                    "PTX and cubins are compiled already, so they go with no source, include or "
                    "defines; params serve the formulas");
    for (gsize i = 0; i < kernel->n_options; i++)
        if (has_cubin || !g_str_has_prefix(kernel->options[i], "--maxrregcount"))
            return fail(error, ERROR_INPUT,
                        "PTX takes no option but --maxrregcount, and a cubin none");
    return bytes <= CODE_MAX_BYTES ||
           fail(error, ERROR_TOO_LARGE, "a kernel's PTX and cubins may have 8 MiB in all");
}

static gboolean check_its_check(const Pb__Kernel *kernel, GError **error)
{
    const Pb__Kernel__Check *check = kernel->check;
    for (gsize i = 0; i < check->n_expected; i++) {
        const Pb__Kernel__Arg *output = kernel_find_arg(kernel, check->expected[i]->name);
        if (!output || !arg_is_output(output))
            return fail(error, ERROR_INPUT, "%.80s is not an output", check->expected[i]->name);
    }
    if (!check->kernel)
        return TRUE;
    if (check->kernel->check)
        return fail(error, ERROR_INPUT, "a baseline has no check of its own");
    if (!kernel_has_output(check->kernel))
        return fail(error, ERROR_INPUT, "the baseline has no output to check against");
    return kernel_check(check->kernel, error) || fail_in(error, "the baseline");
}

gboolean kernel_check(const Pb__Kernel *kernel, GError **error)
{
    if (!kernel_check_name(kernel->name, error))
        return FALSE;
    if (!kernel_check_entry(kernel->entry, error))
        return FALSE;
    if (!check_counts(kernel, error))
        return FALSE;
    if (!attachments_check(kernel, error))
        return FALSE;
    if (kernel->n_binaries > 0 && !check_binaries(kernel, error))
        return FALSE;
    for (gsize i = 0; i < kernel->n_options; i++)
        if (!kernel_check_option(kernel->options[i], error))
            return FALSE;
    for (gsize i = 0; i < kernel->n_params; i++)
        if (!kernel_check_name(kernel->params[i]->name, error))
            return FALSE;
    if (!kernel_check_args(kernel, error))
        return FALSE;
    return !kernel->check || check_its_check(kernel, error);
}

char *kernel_hash(const Pb__Kernel *kernel)
{
    return wire_hash(&kernel->base);
}

Benchmark *kernel_benchmark(Arena *arena, const Pb__Kernel *kernel)
{
    /* Checking the output changes nothing that is timed, so it starts no new series. */
    Pb__Kernel timed = *kernel;
    timed.check = NULL;
    timed.tuning = NULL;
    g_autofree char *hash = kernel_hash(&timed);
    Benchmark *benchmark = arena_alloc(arena, sizeof *benchmark);
    *benchmark = (Benchmark){
        .name = arena_adopt(arena, g_strconcat(KERNEL_OFFER ".", kernel->name, NULL)),
        .version = arena_adopt(arena, g_strndup(hash, HASHED_VERSION_DIGITS)),
        .kind = ON_GPU,
        .min_arch = (int)kernel->min_arch,
        .metrics = KERNEL_METRICS,
        .kernel = kernel,
    };
    return benchmark;
}
