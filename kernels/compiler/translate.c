#include "kernels/compiler/translate.h"

#include "common/error.h"
#include "kernels/compiler/nvrtc.h"
#include "kernels/user/definition.h"

#include <string.h>

enum { MAX_LOG_LINES = 12, MAX_LOG_LINE_BYTES = 300, FIRST_SPECIFIC_ARCH = 90 };

/* NVRTC has none of the host's headers, and nearly every kernel wants these. */
static const char *const STAND_IN_HEADERS[] = {"stdint.h", "cstdint", "stddef.h", "cstddef"};
static const char STAND_IN[] =
    "#pragma once\n"
    "#include <cuda/std/cstddef>\n"
    "#include <cuda/std/cstdint>\n"
    "using cuda::std::int8_t, cuda::std::int16_t, cuda::std::int32_t, cuda::std::int64_t,\n"
    "    cuda::std::uint8_t, cuda::std::uint16_t, cuda::std::uint32_t, cuda::std::uint64_t,\n"
    "    cuda::std::intptr_t, cuda::std::uintptr_t;\n";

/* The driver takes a launch's arguments on trust. So each parameter gets a number here, as each of
 * the spec's args does in kind_of(), and the compiler compares the two lists. */
static const char ARGS_CHECK[] =
    "#line 1 \"args\"\n"
    "template <class gpufarm_T> struct gpufarm_kind { enum { is = sizeof(gpufarm_T) }; }; "
    "template <class gpufarm_T> struct gpufarm_kind<gpufarm_T *> { enum { is = 0 }; }; "
    "template <> struct gpufarm_kind<float> { enum { is = -4 }; }; "
    "template <> struct gpufarm_kind<double> { enum { is = -8 }; }; "
    "template <int...> struct gpufarm_list {}; "
    "template <class... gpufarm_P> gpufarm_list<gpufarm_kind<gpufarm_P>::is...> "
    "gpufarm_kinds(void (*)(gpufarm_P...)); "
    "template <class, class> constexpr bool gpufarm_same = false; "
    "template <class gpufarm_T> constexpr bool gpufarm_same<gpufarm_T, gpufarm_T> = true; ";

static int kind_of(const Pb__Kernel__Arg *arg)
{
    const ElementType *type = element_type_find(arg->type, NULL);
    if (arg->role != PB__KERNEL__ARG__ROLE__SCALAR)
        return 0;
    return type->encoding == FLOATING ? -(int)type->bytes : (int)type->bytes;
}

static void append_args_check(GString *text, const Pb__Kernel *kernel)
{
    g_autoptr(GString) kinds = g_string_new(NULL);
    g_autoptr(GString) types = g_string_new(NULL);
    for (gsize i = 0; i < kernel->n_args; i++) {
        const Pb__Kernel__Arg *arg = kernel->args[i];
        g_string_append_printf(kinds, "%s%d", i ? ", " : "", kind_of(arg));
        g_string_append_printf(types, "%s%s%s", i ? ", " : "", arg->type, kind_of(arg) ? "" : " *");
    }
    g_string_append_printf(text,
                           "\n%sstatic_assert(gpufarm_same<decltype(gpufarm_kinds(%s)), "
                           "gpufarm_list<%s>>, \"%s does not take the spec's args: (%s)\");\n",
                           ARGS_CHECK, kernel->entry, kinds->str, kernel->entry, types->str);
}

static GString *text_of(const Pb__Kernel__File *file)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < file->n_lines; i++)
        g_string_append_printf(text, "%s\n", file->lines[i]);
    return text;
}

static NvrtcProgram *create_program(const Pb__Kernel *kernel)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    for (gsize i = 1; i < kernel->n_files; i++) {
        g_ptr_array_add(names, kernel->files[i]->name);
        g_ptr_array_add(headers, g_string_free(text_of(kernel->files[i]), FALSE));
    }
    for (gsize i = 0; i < G_N_ELEMENTS(STAND_IN_HEADERS); i++) {
        g_ptr_array_add(names, (gpointer)STAND_IN_HEADERS[i]);
        g_ptr_array_add(headers, g_strdup(STAND_IN));
    }
    g_autoptr(GString) source = text_of(kernel->files[0]);
    append_args_check(source, kernel);
    NvrtcProgram *program = NULL;
    nvrtc.nvrtcCreateProgram(&program, source->str, kernel->files[0]->name, (int)names->len,
                             headers->pdata, names->pdata);
    nvrtc.nvrtcAddNameExpression(program, kernel->entry);
    return program;
}

static GPtrArray *list_options(const Pb__Compilation *job)
{
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    /* The code is for this very card, so it may as well have all the card's instructions. */
    g_ptr_array_add(options, g_strdup_printf("--gpu-architecture=sm_%u%s", job->arch,
                                             job->arch >= FIRST_SPECIFIC_ARCH ? "a" : ""));
    g_ptr_array_add(options, g_strdup_printf("-I%s", nvrtc.include_dir));
    g_ptr_array_add(options, g_strdup_printf("-I%s/cccl", nvrtc.include_dir));
    g_ptr_array_add(options, g_strdup("--device-as-default-execution-space"));
    g_ptr_array_add(options, g_strdup("--disable-warnings"));
    for (gsize i = 0; i < job->n_macros; i++)
        g_ptr_array_add(options, g_strconcat("-D", job->macros[i], NULL));
    for (gsize i = 0; i < job->kernel->n_options; i++)
        g_ptr_array_add(options, g_strdup(job->kernel->options[i]));
    return options;
}

static char *fetch(Arena *arena, NvrtcProgram *program, int (*get_size)(NvrtcProgram *, size_t *),
                   int (*get)(NvrtcProgram *, char *), size_t *size)
{
    *size = 0;
    get_size(program, size);
    char *data = arena_alloc(arena, *size + 1);
    get(program, data);
    return data;
}

/* The errors' own lines, with places written as editors read them. */
static gboolean fail_with_log(const char *log, GError **error)
{
    g_autoptr(GRegex) place = g_regex_new("^(.+?)\\((\\d+)\\): ", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(log, "\n", 100 * MAX_LOG_LINES);
    g_autoptr(GString) errors = g_string_new("it does not compile");
    guint kept = 0;
    for (GStrv line = lines; *line && kept < MAX_LOG_LINES; line++) {
        if (!g_ascii_isgraph(**line) || strstr(*line, "detected in the compilation") ||
            g_str_has_prefix(*line, "Compilation terminated"))
            continue;
        g_autofree char *shown = g_strndup(*line, MAX_LOG_LINE_BYTES);
        g_autofree char *placed = g_regex_replace(place, shown, -1, 0, "\\1:\\2: ", 0, NULL);
        g_string_append_printf(errors, "\n%s", placed);
        kept++;
    }
    return fail(error, ERROR_INPUT, "%s", errors->str);
}

gboolean translate(Arena *arena, const Pb__Compilation *job, Pb__Compiled *compiled, GError **error)
{
    if (!nvrtc_knows_arch(job->arch))
        return fail(error, ERROR_FAILED, "NVRTC %s cannot compile for sm_%u", nvrtc.version,
                    job->arch);
    NvrtcProgram *program = create_program(job->kernel);
    g_autoptr(GPtrArray) options = list_options(job);
    size_t size;
    if (nvrtc.nvrtcCompileProgram(program, (int)options->len, options->pdata) != NVRTC_SUCCESS)
        return fail_with_log(
            fetch(arena, program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &size),
            error);

    nvrtc.nvrtcGetLoweredName(program, job->kernel->entry, &compiled->symbol);
    const char *ptx = fetch(arena, program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, &size);
    compiled->wide_arithmetic =
        g_regex_match_simple("mma\\.|dp[24]a\\.|\\.\\w+x2\\b", ptx, G_REGEX_RAW, 0);
    compiled->cubin.data = (guint8 *)fetch(arena, program, nvrtc.nvrtcGetCUBINSize,
                                           nvrtc.nvrtcGetCUBIN, &compiled->cubin.len);
    compiled->has_cubin = compiled->has_wide_arithmetic = TRUE;
    return TRUE;
}
