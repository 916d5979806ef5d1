#include "kernels/compiler/translate.h"

#include "base/error.h"
#include "catalogue/user_kernel.h"
#include "kernels/compiler/cubin.h"
#include "kernels/compiler/defines.h"
#include "kernels/compiler/host_code.h"
#include "kernels/compiler/log.h"
#include "kernels/compiler/nvrtc.h"
#include "kernels/compiler/ptx.h"
#include "kernels/compiler/signature.h"

#include <string.h>

/* NVRTC has none of the host's headers, and nearly every kernel wants some of these, as NAME.h or
 * cNAME. What they declare for the device is built in, or in libcu++. */
static const char *const C_HEADERS[] = {"assert", "float",  "limits", "math",
                                        "stddef", "stdint", "stdio",  "stdlib"};
static const char *const CPP_HEADERS[] = {"array", "limits", "tuple", "type_traits", "utility"};
#define CPP_STAND_IN "#include <cuda/std/%s>\nnamespace std { using namespace ::cuda::std; }\n"
#define STAND_IN                                                                                   \
    "#include <cuda/std/cstddef>\n"                                                                \
    "#include <cuda/std/cstdint>\n"                                                                \
    "#if __has_include(<cuda/std/c%s>)\n"                                                          \
    "#include <cuda/std/c%s>\n"                                                                    \
    "#endif\n"                                                                                     \
    "namespace std { using namespace ::cuda::std; }\n"                                             \
    "using std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::intptr_t;\n"                \
    "using std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uintptr_t;\n"
/* libcu++ leaves these out. */
static const char FLOAT_LIMITS[] = "#define FLT_MAX 0x1.fffffep127f\n"
                                   "#define FLT_MIN 0x1p-126f\n"
                                   "#define FLT_EPSILON 0x1p-23f\n"
                                   "#define DBL_MAX 0x1.fffffffffffffp1023\n"
                                   "#define DBL_MIN 0x1p-1022\n"
                                   "#define DBL_EPSILON 0x1p-52\n";

/* NVRTC knows a file by its name in the spec alone, but an #include gives the way from its own
 * file. NULL if the line includes none of the kernel's files. */
static const char *included_file(const Pb__Kernel *kernel, const char *from, const char *line)
{
    g_auto(GStrv) parts = g_regex_split_simple("^\\s*#\\s*include\\s*\"(.+?)\"", line, 0, 0);
    if (g_strv_length(parts) < 2)
        return NULL;
    g_autofree char *way = g_build_filename(from, "..", parts[1], NULL);
    g_autofree char *wanted = g_canonicalize_filename(way, "/");
    for (gsize i = 1; i < kernel->n_files; i++) {
        g_autofree char *path = g_canonicalize_filename(kernel->files[i]->name, "/");
        if (g_str_equal(path, wanted))
            return kernel->files[i]->name;
    }
    return NULL;
}

static GString *append_file(GString *text, const Pb__Kernel *kernel, const Pb__Kernel__File *file)
{
    for (gsize i = 0; i < file->n_lines; i++) {
        const char *line = file->lines[i];
        const char *name = strchr(line, '#') ? included_file(kernel, file->name, line) : NULL;
        if (name) {
            const char *rest = strchr(strchr(line, '"') + 1, '"');
            g_string_append_printf(text, "#include \"%s%s\n", name, rest);
        } else {
            g_string_append_printf(text, "%s\n", line);
        }
    }
    return text;
}

static NvrtcProgram *create_program(const Pb__Compilation *job, const char *ending)
{
    const Pb__Kernel *kernel = job->kernel;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    for (gsize i = 1; i < kernel->n_files; i++) {
        GString *text = append_file(g_string_new(NULL), kernel, kernel->files[i]);
        g_ptr_array_add(names, g_strdup(kernel->files[i]->name));
        g_ptr_array_add(headers, g_string_free(text, FALSE));
    }
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(C_HEADERS); i++) {
        const char *name = C_HEADERS[i / 2];
        g_ptr_array_add(names, g_strdup_printf(i % 2 ? "%s.h" : "c%s", name));
        g_ptr_array_add(headers, g_str_equal(name, "float")
                                     ? g_strdup(FLOAT_LIMITS)
                                     : g_strdup_printf(STAND_IN, name, name));
    }
    for (gsize i = 0; i < G_N_ELEMENTS(CPP_HEADERS); i++) {
        g_ptr_array_add(names, g_strdup(CPP_HEADERS[i]));
        g_ptr_array_add(headers, g_strdup_printf(CPP_STAND_IN, CPP_HEADERS[i]));
    }
    g_autoptr(GString) source = append_file(defines_write(job), kernel, kernel->files[0]);
    g_string_append(source, ending);
    NvrtcProgram *program = NULL;
    nvrtc.nvrtcCreateProgram(&program, source->str, kernel->files[0]->name, (int)names->len,
                             headers->pdata, names->pdata);
    nvrtc.nvrtcAddNameExpression(program, kernel->entry);
    return program;
}

static GPtrArray *list_options(const Pb__Compilation *job)
{
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(options, g_strdup_printf("--gpu-architecture=sm_%u%s", job->arch,
                                             nvrtc_arch_suffix(job->arch)));
    for (gsize i = 0; i < job->kernel->n_includes; i++)
        g_ptr_array_add(options, g_strdup_printf("-I%s", job->kernel->includes[i]->sha256));
    g_ptr_array_add(options, g_strdup_printf("-I%s", nvrtc.include_dir));
    g_ptr_array_add(options, g_strdup_printf("-I%s/cccl", nvrtc.include_dir));
    g_ptr_array_add(options, g_strdup("--device-as-default-execution-space"));
    g_ptr_array_add(options, g_strdup("--disable-warnings"));
    g_ptr_array_add(options, g_strdup("--ptxas-options=--verbose"));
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

static char *fetch_log(Arena *arena, NvrtcProgram *program)
{
    size_t size;
    return fetch(arena, program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &size);
}

static gboolean compiles(NvrtcProgram *program, const Pb__Compilation *job)
{
    g_autoptr(GPtrArray) options = list_options(job);
    return nvrtc.nvrtcCompileProgram(program, (int)options->len, options->pdata) == NVRTC_SUCCESS;
}

static const char *advise(const char *log, gboolean has_host_code)
{
    if (strstr(log, "open source file"))
        return "\nName the folders of your headers under include. In those, put host code and the "
               "host's headers under #ifndef __CUDACC_RTC__.";
    gboolean is_plain = strstr(log, "static assertion") || strstr(log, "ptxas ");
    return has_host_code && !is_plain
               ? "\nmain() and its helpers were left out. If these lines are host code "
                 "too, put them under #ifndef __CUDACC_RTC__."
               : "";
}

/* Compiles it again without the checks at its end, which make noise after any other error. */
static gboolean explain_failure(Arena *arena, const Pb__Compilation *job, NvrtcProgram *checked,
                                gboolean has_host_code, GError **error)
{
    NvrtcProgram *bare = create_program(job, "");
    if (compiles(bare, job)) {
        const char *complaints = fetch_log(arena, checked);
        if (!defines_were_kept(job, complaints, error))
            return FALSE;
        return signature_explain(job->kernel, complaints, error);
    }
    const char *log = fetch_log(arena, bare);
    g_autofree char *errors = log_errors(job->kernel, log);
    g_autofree char *advice = defines_advise(job, log);
    return fail(error, ERROR_INPUT, "%s%s", errors, advice ? advice : advise(log, has_host_code));
}

gboolean translate(Arena *arena, const Pb__Compilation *job, Pb__Compiled *compiled, GError **error)
{
    if (!nvrtc_knows_arch(job->arch))
        return fail(error, ERROR_FAILED, "NVRTC %s cannot compile for sm_%u", nvrtc.version,
                    job->arch);
    g_autofree char *args_check = signature_write_check(job->kernel);
    g_autofree char *defines_check = defines_write_check(job);
    g_autofree char *checks = g_strconcat(defines_check, args_check, NULL);
    NvrtcProgram *program = create_program(job, checks);
    if (!compiles(program, job)) {
        const Pb__Compilation *device_part = host_code_remove(arena, job);
        if (!device_part)
            return explain_failure(arena, job, program, FALSE, error);
        program = create_program(device_part, checks);
        if (!compiles(program, device_part))
            return explain_failure(arena, device_part, program, TRUE, error);
    }
    size_t size;
    char *symbol = "";
    nvrtc.nvrtcGetLoweredName(program, job->kernel->entry, &symbol);
    compiled->wide_arithmetic = ptx_has_wide_arithmetic(
        fetch(arena, program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, &size));
    compiled->cubin.data = (guint8 *)fetch(arena, program, nvrtc.nvrtcGetCUBINSize,
                                           nvrtc.nvrtcGetCUBIN, &compiled->cubin.len);
    compiled->has_cubin = compiled->has_wide_arithmetic = TRUE;
    log_keep(arena, fetch_log(arena, program), compiled);
    return cubin_describe_kernel(arena, symbol, compiled, error);
}
