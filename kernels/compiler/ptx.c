#include "kernels/compiler/ptx.h"

#include "base/error.h"
#include "base/files.h"
#include "kernels/compiler/log.h"
#include "kernels/compiler/nvrtc.h"
#include "kernels/cuda/toolkit.h"

#include <string.h>

typedef struct Linker Linker;

enum { LINK_SUCCESS = 0, LINK_INPUT_PTX = 2 };

#define LINKER_FUNCTIONS(X)                                                                        \
    X(Create, (Linker **, guint32, gpointer *))                                                    \
    X(AddData, (Linker *, int, const void *, size_t, const char *))                                \
    X(Complete, (Linker *))                                                                        \
    X(GetLinkedCubinSize, (Linker *, size_t *))                                                    \
    X(GetLinkedCubin, (Linker *, char *))                                                          \
    X(GetErrorLogSize, (Linker *, size_t *))                                                       \
    X(GetErrorLog, (Linker *, char *))                                                             \
    X(GetInfoLogSize, (Linker *, size_t *))                                                        \
    X(GetInfoLog, (Linker *, char *))

static struct {
#define DECLARE(name, parameters) int(*name) parameters; /* NOLINT(*-macro-parentheses) */
    LINKER_FUNCTIONS(DECLARE)
#undef DECLARE
} jit_link;

char *ptx_text(Arena *arena, ProtobufCBinaryData contents)
{
    char *text =
        arena_adopt(arena, g_strndup(contents.len ? (char *)contents.data : "", contents.len));
    return skip_byte_order_mark(text);
}

gboolean ptx_read_target(const char *ptx, Target *target, GError **error)
{
    g_autoptr(GRegex) directive = g_regex_new("^\\s*\\.target\\s+sm_(\\d{2,3})([af]?)",
                                              G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(directive, ptx, 0, &match))
        return fail(error, ERROR_INPUT,
                    "it is not PTX, since it has no .target; `nvcc -ptx` makes that");
    g_autofree char *arch = g_match_info_fetch(match, 1), *suffix = g_match_info_fetch(match, 2);
    *target = (Target){g_ascii_strtoull(arch, NULL, 10), *suffix == 'a'   ? REACHES_ITSELF
                                                         : *suffix == 'f' ? REACHES_FAMILY
                                                                          : REACHES_ALL_LATER};
    return TRUE;
}

gboolean ptx_has_wide_arithmetic(const char *ptx)
{
    return g_regex_match_simple("mma\\.|dp[24]a\\.|\\.\\w+x2\\b", ptx, G_REGEX_RAW, 0);
}

/* Each release has the names of all its major version's. */
static void *find_function(void *library, const char *name)
{
    g_autofree char *symbol = g_strdup_printf("__nvJitLink%s_%d_0", name, nvrtc.major);
    return library ? dlsym(library, symbol) : NULL;
}

void ptx_open_assembler(void)
{
    g_autofree char *file = g_strdup_printf("libnvJitLink.so.%d", nvrtc.major);
    void *library = toolkit_open_file(file);
#define FIND(name, parameters) *(void **)&jit_link.name = find_function(library, #name);
    LINKER_FUNCTIONS(FIND)
}

static char *fetch(Arena *arena, Linker *linker, int (*get_size)(Linker *, size_t *),
                   int (*get)(Linker *, char *), size_t *size)
{
    *size = 0;
    get_size(linker, size);
    char *data = arena_alloc(arena, *size + 1);
    get(linker, data);
    return data;
}

gboolean ptx_assemble(Arena *arena, const Pb__Compilation *job, const char *name, const char *ptx,
                      Pb__Compiled *compiled, GError **error)
{
    if (!jit_link.Create)
        return fail(error, ERROR_FAILED,
                    "PTX needs nvJitLink %d, which this machine's CUDA Toolkit lacks", nvrtc.major);
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(options,
                    g_strdup_printf("-arch=sm_%u%s", job->arch, nvrtc_arch_suffix(job->arch)));
    g_ptr_array_add(options, g_strdup("-verbose"));
    g_ptr_array_add(options, g_strdup("-no-cache"));
    if (strstr(ptx, ".loc\t") || strstr(ptx, ".loc "))
        g_ptr_array_add(options, g_strdup("-lineinfo"));
    /* It spells them with one dash. */
    for (gsize i = 0; i < job->kernel->n_options; i++)
        g_ptr_array_add(options, g_strdup(job->kernel->options[i] + 1));
    Linker *linker = NULL;
    size_t size;
    if (jit_link.Create(&linker, options->len, options->pdata) != LINK_SUCCESS)
        return fail(error, ERROR_FAILED, "nvJitLink %s cannot compile for sm_%u", nvrtc.version,
                    job->arch);
    if (jit_link.AddData(linker, LINK_INPUT_PTX, ptx, strlen(ptx) + 1, name) != LINK_SUCCESS ||
        jit_link.Complete(linker) != LINK_SUCCESS) {
        g_autofree char *errors =
            log_errors(job->kernel,
                       fetch(arena, linker, jit_link.GetErrorLogSize, jit_link.GetErrorLog, &size));
        return fail(error, ERROR_INPUT, "%s: %s", name, errors);
    }
    log_keep(arena, fetch(arena, linker, jit_link.GetInfoLogSize, jit_link.GetInfoLog, &size),
             compiled);
    compiled->cubin.data = (guint8 *)fetch(arena, linker, jit_link.GetLinkedCubinSize,
                                           jit_link.GetLinkedCubin, &compiled->cubin.len);
    return TRUE;
}
