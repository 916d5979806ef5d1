#include "cli/local_job.h"

#include "base/error.h"
#include "base/program.h"
#include "cli/attachments.h"
#include "cli/local_cards.h"
#include "cli/local_task.h"
#include "cli/output/terminal.h"
#include "cli/private/farm_dir.h"
#include "spec/tool_declaration.h"

struct LocalJob {
    const Spec *spec;
    Executor *executor;
    GPtrArray *parts;
    LocalRun *results;
    GStrv hidden;
};

/* An experiment, and for each of its targets the devices that could serve it. */
typedef struct {
    const Experiment *experiment;
    GPtrArray *targets; /* of arrays of devices */
    GPtrArray *tasks;
} Part;

static void part_free(gpointer data)
{
    Part *part = data;
    g_ptr_array_unref(part->targets);
    g_ptr_array_unref(part->tasks);
    g_free(part);
}

static GPtrArray *list_tools(Arena *arena, const Selector *targets G_GNUC_UNUSED, gpointer sources,
                             GError **error)
{
    return tool_declarations_load(arena, sources, g_strv_length(sources), error);
}

Spec *local_spec_read(const SpecText *given, const Invocation *invocation,
                      const Arguments *overrides, GError **error)
{
    SpecText with_tools = *given;
    with_tools.list_tools = list_tools;
    with_tools.tools_data = (gpointer)option_values(invocation, "tool");
    g_autoptr(Arguments) with_files = arguments_copy(overrides);
    g_autoptr(GHashTable) paths = attachments_describe(given, with_files, error);
    Spec *spec = paths ? spec_read(&with_tools, with_files, error) : NULL;
    if (spec)
        spec->file_paths = g_steal_pointer(&paths);
    return spec;
}

/* As in plan_all_cards.sql. */
static gboolean is_target(const Spec *spec, const Experiment *experiment, const Executor *executor,
                          const Pb__Device *device)
{
    const Selector *selector = spec->targets.selector;
    const char *host = executor_options(executor)->host;
    if (device->kind != experiment->benchmark->kind)
        return FALSE;
    if (!benchmark_takes_all_cards(experiment->benchmark))
        return selector_matches(selector, device, host);
    const Pb__Inventory *inventory = executor_inventory(executor);
    guint cards = 0, selected = 0;
    for (gsize i = 0; i < inventory->n_devices; i++) {
        const Pb__Device *card = inventory->devices[i];
        cards += card->kind == ON_GPU;
        selected += card->kind == ON_GPU && selector_matches(selector, card, host);
    }
    if (cards < (experiment->otherwise ? 2 : 1))
        return FALSE;
    return selected == cards || selector_matches(selector, device, host);
}

static gboolean is_offered(const Executor *executor, const Benchmark *benchmark)
{
    const Pb__Inventory *inventory = executor_inventory(executor);
    for (gsize i = 0; i < inventory->n_benchmarks; i++)
        if (g_str_equal(inventory->benchmarks[i]->name, benchmark->name))
            return g_str_equal(inventory->benchmarks[i]->version, benchmark->version);
    return FALSE;
}

static void leave_out_if_undeclared(const Executor *executor, const Part *part)
{
    if (part->targets->len == 0 || is_offered(executor, part->experiment->benchmark))
        return;
    g_autofree char *note =
        spec_describe_left_out(part->experiment, executor_options(executor)->host);
    say(stderr, "Note: %s", note);
    g_ptr_array_set_size(part->targets, 0);
}

static Part *part_new(const Spec *spec, const Experiment *experiment, const Executor *executor)
{
    Part *part = g_new(Part, 1);
    *part = (Part){experiment, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                   g_ptr_array_new_with_free_func((GDestroyNotify)local_task_free)};
    const Pb__Inventory *inventory = executor_inventory(executor);
    g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < inventory->n_devices; i++) {
        Pb__Device *device = inventory->devices[i];
        char *names[] = {
            [SPREAD_EACH] = device->uuid, [SPREAD_PER_MODEL] = device->model, [SPREAD_ANY] = ""};
        char *name = names[spec->targets.spread];
        if (!is_target(spec, experiment, executor, device))
            continue;
        if (!g_hash_table_contains(targets, name)) {
            g_ptr_array_add(part->targets, g_ptr_array_new());
            g_hash_table_insert(targets, name, part->targets->pdata[part->targets->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(targets, name), device);
    }
    return part;
}

static gboolean plan(const Spec *spec, const Executor *executor, GPtrArray *parts, gint64 *points,
                     GError **error)
{
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    for (guint e = 0; e < spec->experiments->len; e++) {
        const Experiment *experiment = spec->experiments->pdata[e];
        Part *part = part_new(spec, experiment, executor);
        g_ptr_array_add(parts, part);
        if (experiment->otherwise) {
            leave_out_if_undeclared(executor, part);
        } else if (part->targets->len == 0) {
            if (!spec_may_skip(spec, experiment, error))
                return FALSE;
            g_ptr_array_add(skipped, (gpointer)experiment->benchmark->name);
        }
        *points += spec->policy.repeats * (gint64)(part->targets->len * experiment->n_points);
    }
    if (*points == 0)
        return spec_fail_unmatched(spec, error);
    local_run_print_skipped(skipped);
    return TRUE;
}

/* The number of devices on which it was done. */
static guint await_part(const Part *part)
{
    g_autoptr(GHashTable) answered = g_hash_table_new(NULL, NULL);
    for (guint t = 0; t < part->tasks->len; t++) {
        while (!local_task_has_ended(part->tasks->pdata[t]))
            g_main_context_iteration(NULL, TRUE);
        g_hash_table_add(answered, (gpointer)local_task_done_on(part->tasks->pdata[t]));
    }
    g_hash_table_remove(answered, NULL);
    return g_hash_table_size(answered);
}

static void start_tasks(const LocalJob *job)
{
    for (guint p = 0; p < job->parts->len; p++) {
        Part *part = job->parts->pdata[p];
        for (gint64 t = 0; t < job->spec->policy.repeats * part->targets->len; t++)
            g_ptr_array_add(part->tasks,
                            local_task_start(job->executor, job->results, part->experiment,
                                             job->spec,
                                             part->targets->pdata[t % part->targets->len]));
    }
}

static void measure(const LocalJob *job)
{
    start_tasks(job);
    /* As in farm.job_progress: the fewest that finished any experiment, and GPUs before hosts. */
    guint fewest[] = {[ON_GPU] = G_MAXUINT, [ON_HOST] = G_MAXUINT};
    for (guint p = 0; p < job->parts->len; p++) {
        const Part *part = job->parts->pdata[p];
        guint answered = await_part(part), *least = &fewest[part->experiment->benchmark->kind];
        *least = part->tasks->len ? MIN(*least, answered) : *least;
    }
    local_run_note_answers(job->results, job->spec->policy.expect,
                           fewest[fewest[ON_GPU] < G_MAXUINT ? ON_GPU : ON_HOST]);
}

/* Whether the experiment would have gone to a device that the machine has and could not offer. */
static gboolean misses_device(const Targets *targets, const Executor *executor, const Part *part)
{
    Pb__Device__Kind kind = part->experiment->benchmark->kind;
    if (!executor_fault(executor, kind) ||
        !selector_may_match(targets->selector, kind, executor_options(executor)->host))
        return FALSE;
    if (part->targets->len == 0)
        return TRUE;
    if (targets->spread != SPREAD_EACH)
        return FALSE;
    guint named = selector_count_patterns(targets->selector, "device");
    return named == 0 || part->targets->len < named;
}

gboolean local_job_check_devices(const LocalJob *job, GError **error)
{
    for (guint p = 0; p < job->parts->len; p++) {
        const Part *part = job->parts->pdata[p];
        const Benchmark *benchmark = part->experiment->benchmark;
        if (misses_device(&job->spec->targets, job->executor, part))
            return fail(error, ERROR_FAILED, "%s did not reach all of its devices: %s",
                        benchmark->name, executor_fault(job->executor, benchmark->kind));
    }
    return TRUE;
}

/* A spec may be somebody else's, and its code must not get at this user's farm. */
static GStrv list_secrets(void)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(FarmDir) farm = farm_dir_open(NULL, NULL);
    if (farm)
        g_strv_builder_add(paths, farm->path);
    const char *token_file = nonempty_variable("GPUFARM_TOKEN_FILE");
    if (token_file)
        g_strv_builder_add(paths, token_file);
    return g_strv_builder_end(paths);
}

static LocalJob *prepare(const Spec *spec, const Invocation *invocation, GError **error)
{
    const char *host = option_text(invocation, "as-host");
    gboolean has_programs = spec_has_programs(spec), has_kernels = spec_has_kernels(spec);
    GStrv hidden = has_programs || has_kernels ? list_secrets() : NULL;
    ExecutorOptions options = {.host = host ? host : g_get_host_name(),
                               .silence_timeout_s = DEFAULT_SILENCE_TIMEOUT_S,
                               .share = option_given(invocation, "share-gpus"),
                               .allow_kernels = has_kernels,
                               .allow_programs = has_programs,
                               .tools = option_values(invocation, "tool"),
                               .hidden = (const char *const *)hidden};
    g_autoptr(LocalJob) job = g_new(LocalJob, 1);
    *job = (LocalJob){spec, executor_new(&options), g_ptr_array_new_with_free_func(part_free),
                      .hidden = hidden};
    if (!executor_check_tools(job->executor, error))
        return NULL;
    CardDirectory directory = local_cards_directory(job->executor);
    if (!selector_resolve_names(spec->targets.selector, &directory, error))
        return NULL;
    const Pb__Inventory *inventory = executor_inventory(job->executor);
    for (gsize i = 0; i < inventory->n_notes; i++)
        say(stderr, "Note: %s", inventory->notes[i]);

    gint64 points = 0;
    if (!plan(spec, job->executor, job->parts, &points, error)) {
        /* With no runner, nobody has looked for cards. */
        if (executor_has_runner(job->executor, ON_GPU))
            (*error)->code = ERROR_NOT_FOUND;
        return NULL;
    }
    job->results = local_run_new(points, spec->tags, option_text(invocation, "output"), error);
    return job->results ? g_steal_pointer(&job) : NULL;
}

LocalJob *local_job_run(const Spec *spec, const Invocation *invocation, GError **error)
{
    LocalJob *job = prepare(spec, invocation, error);
    if (job)
        measure(job);
    return job;
}

/* LocalTaskStates, in the order in which the executor takes them. */
static GArray *list_tasks(const LocalJob *job)
{
    GArray *states = g_array_new(FALSE, FALSE, sizeof(LocalTaskState));
    for (guint p = 0; p < job->parts->len; p++) {
        const GPtrArray *tasks = ((const Part *)job->parts->pdata[p])->tasks;
        for (guint t = 0; t < tasks->len; t++) {
            LocalTaskState state = local_task_state(tasks->pdata[t]);
            g_array_append_val(states, state);
        }
    }
    return states;
}

gboolean local_job_has_ended(const LocalJob *job)
{
    g_autoptr(GArray) tasks = list_tasks(job);
    for (guint i = 0; i < tasks->len; i++)
        if (!g_array_index(tasks, LocalTaskState, i).has_ended)
            return FALSE;
    return TRUE;
}

static gboolean wake(gpointer unused G_GNUC_UNUSED)
{
    return G_SOURCE_CONTINUE;
}

LocalJob *local_job_run_until(const Spec *spec, const Invocation *invocation, gint64 until_us,
                              GError **error)
{
    enum { LOOK_EVERY_MS = 50 };
    LocalJob *job = prepare(spec, invocation, error);
    if (!job)
        return NULL;
    start_tasks(job);
    guint timer = g_timeout_add(LOOK_EVERY_MS, wake, NULL);
    while (!local_job_has_ended(job) && g_get_monotonic_time() < until_us)
        g_main_context_iteration(NULL, TRUE);
    g_source_remove(timer);
    return job;
}

gboolean local_job_add(LocalJob *job, const Spec *spec, GError **error)
{
    gint64 points = 0;
    job->spec = spec;
    g_ptr_array_set_size(job->parts, 0);
    CardDirectory directory = local_cards_directory(job->executor);
    if (!selector_resolve_names(spec->targets.selector, &directory, error))
        return FALSE;
    if (!plan(spec, job->executor, job->parts, &points, error))
        return FALSE;
    local_run_extend(job->results, points, spec->tags);
    measure(job);
    return TRUE;
}

void local_job_free(LocalJob *job)
{
    g_clear_pointer(&job->results, local_run_free);
    g_ptr_array_unref(job->parts);
    executor_free(job->executor);
    g_strfreev(job->hidden);
    g_free(job);
}

LocalRun *local_job_results(const LocalJob *job)
{
    return job->results;
}

gboolean local_job_expect_cards(const LocalJob *job, Arguments *arguments, GError **error)
{
    g_autoptr(GArray) tasks = list_tasks(job);
    local_cards_expect(job->executor, job->spec->targets.selector, tasks,
                       local_run_figures(job->results));
    CardDirectory directory = local_cards_directory(job->executor);
    return card_names_resolve_arguments(&directory, arguments, error);
}
