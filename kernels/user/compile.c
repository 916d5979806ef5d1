#include "kernels/user/compile.h"

#include "base/error.h"
#include "base/files.h"
#include "catalogue/code.h"
#include "catalogue/user_kernel.h"
#include "kernels/cuda/parts.h"
#include "kernels/harness/sandbox.h"
#include "kernels/user/attachments.h"
#include "kernels/user/code_cache.h"
#include "kernels/user/compiler_process.h"

#include <sched.h>

enum { MAX_COMPILERS = 16, PAUSE_US = 500 };

/* One variant's compilation. A thread of the pool has it until it sets `compiled`. */
typedef struct {
    Arena *arena;
    Pb__Compilation job;
    Pb__Compiled *compiled;
    const char *id; /* of its code, once a result has it */
} Build;

typedef struct {
    Pb__Kernel *kernel;
    GHashTable *builds; /* by their macros */
} Source;

static struct {
    Arena *arena;
    const Pb__Experiment *experiment;
    CodeCache cache;
    GThreadPool *pool;
    GHashTable *sources;  /* by their hashes */
    GPtrArray *of_points; /* their builds */
    Pb__Code *unsent;
} compiler;

static const Pb__Compiled *probe(Arena *arena, GError **error)
{
    Pb__Compilation job = PB__COMPILATION__INIT;
    job.cuda_major = driver_cuda_major();
    const Pb__Compiled *answer = compiler_run(arena, &job, error);
    if (!answer || !answer->reason)
        return answer;
    fail(error, ERROR_INPUT, "%s", answer->reason);
    return NULL;
}

char *compile_check(Arena *arena, GError **error)
{
    const Pb__Compiled *answer = probe(arena, error);
    return answer ? answer->toolkit : NULL;
}

static void run_build(gpointer data, gpointer unused G_GNUC_UNUSED)
{
    Build *build = data;
    g_autoptr(GError) error = NULL;
    Pb__Compiled *compiled = code_cache_compile(&compiler.cache, build->arena, &build->job, &error);
    if (!compiled) {
        compiled = wire_new(build->arena, &pb__compiled__descriptor);
        compiled->status = PB__COMPILED__STATUS__REFUSED;
        compiled->reason = wire_text(build->arena, error->message);
    }
    g_atomic_pointer_set(&build->compiled, compiled);
}

/* Half of those that it may use, so that the measuring thread never waits for one. */
static int count_cores(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
    return CLAMP(count / 2, 1, MAX_COMPILERS);
}

char *compile_open(Arena *arena, const Pb__RunnerRequest *request, GError **error)
{
    const char *folder = request->code_cache;
    if (!folder)
        folder = arena_adopt(arena, g_build_filename(g_get_user_cache_dir(), "gpufarm", NULL));
    make_private_dir(folder, NULL);
    if (!attachments_open(request, error))
        return NULL;
    if (request->n_hidden > 0 && !sandbox_hide(request_hidden_paths(arena, request), folder, error))
        return NULL;
    const Pb__Compiled *answer = probe(arena, error);
    if (!answer)
        return NULL;
    compiler.arena = arena_new();
    compiler.experiment = request->experiment;
    compiler.cache = (CodeCache){g_strdup(folder), g_strdup(answer->identity)};
    compiler.pool = g_thread_pool_new(run_build, NULL, count_cores(), TRUE, NULL);
    compiler.sources = g_hash_table_new(g_str_hash, g_str_equal);
    return answer->toolkit;
}

/* The pool may outlast the request, so it works on a copy. That has no more of the kernel than
 * decides its code, so that the cache also serves another launch or check. */
static Source *source_of(const Pb__Kernel *kernel)
{
    Pb__Kernel part = PB__KERNEL__INIT;
    part.method = part.name = "";
    part.entry = kernel->entry;
#define TAKE(list) (part.list = kernel->list, part.n_##list = kernel->n_##list)
    TAKE(files), TAKE(includes), TAKE(binaries), TAKE(options), TAKE(args);
    g_autofree char *hash = kernel_hash(&part);
    Source *source = g_hash_table_lookup(compiler.sources, hash);
    if (source)
        return source;
    source = arena_alloc(compiler.arena, sizeof *source);
    *source =
        (Source){wire_copy(compiler.arena, &part.base), g_hash_table_new(g_str_hash, g_str_equal)};
    g_hash_table_insert(compiler.sources, arena_strdup(compiler.arena, hash), source);
    return source;
}

static Build *start_build(const Source *source, const Pb__Kernel *kernel, Names *names)
{
    g_auto(GStrv) macros = g_new0(char *, kernel->n_params + 1);
    for (gsize i = 0, count = 0; i < kernel->n_params; i++) {
        const char *name = kernel->params[i]->name;
        if (kernel->params[i]->defined)
            macros[count++] = g_strconcat(name, "=", names_get(names, name), NULL);
    }
    g_autofree char *key = g_strjoinv("\n", macros);
    Build *build = g_hash_table_lookup(source->builds, key);
    if (build)
        return build;
    build = arena_alloc(compiler.arena, sizeof *build);
    *build = (Build){arena_new(), PB__COMPILATION__INIT};
    build->job.cuda_major = driver_cuda_major();
    build->job.kernel = source->kernel;
    build->job.has_arch = TRUE;
    build->job.arch = gpu_info()->card_arch;
    for (GStrv macro = macros; *macro; macro++)
        ARENA_APPEND(build->arena, &build->job, macros, arena_strdup(build->arena, *macro));
    g_hash_table_insert(source->builds, arena_strdup(build->arena, key), build);
    g_thread_pool_push(compiler.pool, build, NULL);
    return build;
}

static const Pb__Compiled *await_build(Trial *trial, Build *build)
{
    if (!g_atomic_pointer_get(&build->compiled))
        g_thread_pool_move_to_front(compiler.pool, build);
    while (!g_atomic_pointer_get(&build->compiled))
        trial_pause(trial, PAUSE_US);
    return build->compiled;
}

const Pb__Compiled *code_for(Trial *trial, const Pb__Kernel *kernel, Names *names)
{
    return await_build(trial, start_build(source_of(kernel), kernel, names));
}

static Build *start_point(const Source *source, const Trial *trial)
{
    const Pb__Kernel *kernel = compiler.experiment->kernel;
    g_autoptr(Names) names = names_new();
    for (gsize i = 0; i < kernel->n_params; i++)
        names_set(names, kernel->params[i]->name, trial_param_text(trial, kernel->params[i]->name));
    return start_build(source, kernel, names);
}

/* Not before the first point, since it takes the card's architecture. */
static void start_all_points(const Source *source)
{
    const Pb__Experiment *experiment = compiler.experiment;
    const Benchmark *benchmark = kernel_benchmark(compiler.arena, experiment->kernel);
    compiler.of_points = g_ptr_array_new();
    for (gsize i = 0; i < experiment->n_points; i++) {
        g_autoptr(Arena) arena = arena_new();
        g_ptr_array_add(
            compiler.of_points,
            start_point(source, trial_new(arena, benchmark, experiment->points[i], 0, NULL)));
    }
}

static gboolean any_point_compiles(Trial *trial)
{
    for (guint i = 0; i < compiler.of_points->len; i++)
        if (await_build(trial, compiler.of_points->pdata[i])->has_cubin)
            return TRUE;
    return FALSE;
}

static void record(Trial *trial, Build *build)
{
    const Pb__Compiled *compiled = build->compiled;
    for (gsize i = 0; i < compiled->n_instructions; i++)
        trial_fact(trial, compiled->instructions[i]->name,
                   (double)compiled->instructions[i]->integer);
    if (!build->id) {
        Pb__Code *code = wire_new(build->arena, &pb__code__descriptor);
        code->cubin = compiled->cubin;
        code->function = compiled->function;
        code->log = compiled->log;
        code->n_log = compiled->n_log;
        build->id = arena_adopt(build->arena, code_id(code));
        compiler.unsent = code->cubin.len <= CODE_MAX_BYTES ? code : NULL;
    }
    trial_fact_text(trial, CODE_FACT, build->id);
}

const Pb__Compiled *code_of_point(Trial *trial)
{
    const Source *source = source_of(compiler.experiment->kernel);
    if (!compiler.of_points)
        start_all_points(source);
    Build *build = start_point(source, trial);
    const Pb__Compiled *compiled = await_build(trial, build);
    if (compiled->has_cubin)
        record(trial, build);
    else if (any_point_compiles(trial))
        trial_unsupported(trial, "%s", compiled->reason);
    return compiled;
}

void code_attach(const Trial *trial G_GNUC_UNUSED, Pb__RunnerEvent *event)
{
    event->result->code = g_steal_pointer(&compiler.unsent);
}
