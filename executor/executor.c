#include "executor/executor.h"

#include "base/error.h"
#include "base/wire.h"
#include "catalogue/attachments.h"
#include "catalogue/tool.h"
#include "executor/runner_pool.h"

struct Executor {
    ExecutorOptions options;
    Discovery *discovery;
    TaskQueue queue;
    RunnerPool *runners;
};

static void describe_devices_for_tool(const Executor *executor, ExecutorTask *task)
{
    Pb__RunnerRequest *request = &task->request;
    const Pb__Inventory *inventory = executor_inventory(executor);
    for (gsize i = 0; i < inventory->n_devices; i++)
        if (g_str_equal(inventory->devices[i]->uuid, request->device))
            request->target = wire_copy(task->arena, &inventory->devices[i]->base);
    for (gsize i = 0; i < inventory->n_devices; i++) {
        const Pb__Device *card = inventory->devices[i];
        if (card->kind == ON_GPU &&
            (request->target->kind == ON_HOST || g_str_equal(card->uuid, request->device)))
            ARENA_APPEND(task->arena, request, cards, wire_copy(task->arena, &card->base));
    }
    request->has_point_timeout_s = TRUE;
    request->point_timeout_s = executor->options.silence_timeout_s;
}

static gboolean start_runner(Executor *executor, ExecutorTask *task, GError **error)
{
    const char *program = discovery_runner_for(executor->discovery, task->request.device);
    if (!program)
        return fail(error, ERROR_FAILED, "the machine no longer has this device");
    if (task->needs.tool_runner) {
        program = discovery_tool_runner(executor->discovery);
        describe_devices_for_tool(executor, task);
    }
    return runner_pool_start(executor->runners, program, task, error);
}

static void start_task(ExecutorTask *task, gpointer data)
{
    Executor *executor = data;
    gboolean has_work = !task->reason && (task->points > 0 || task->request.probe);
    if (has_work && runner_pool_reuse_or_dismiss(executor->runners, task))
        return;
    g_autoptr(GError) error = NULL;
    if (has_work && !start_runner(executor, task, &error))
        task_set_outcome(task, TASK_DEVICE_FAULT, error->message);
    if (!task->runner)
        task_end(task);
}

static void on_first_discovery(Discovery *discovery, gpointer executor)
{
    executor_adopt_discovery(executor, discovery);
}

static void on_runner_kept(Runner *process, const char *uuid, gpointer data)
{
    Executor *executor = data;
    runner_pool_keep(executor->runners, process, uuid);
}

Executor *executor_new(const ExecutorOptions *options)
{
    Executor *executor = g_new(Executor, 1);
    *executor = (Executor){*options, .queue = {start_task, executor}};
    executor->runners = runner_pool_new(&executor->queue, options->silence_timeout_s);
    discovery_keep_runner(discovery_start(options, on_first_discovery, executor), on_runner_kept);
    while (!executor->discovery)
        g_main_context_iteration(NULL, TRUE);
    return executor;
}

void executor_free(Executor *executor)
{
    g_clear_handle_id(&executor->queue.scheduler, g_source_remove);
    runner_pool_free(executor->runners);
    discovery_free(executor->discovery);
    g_free(executor);
}

const ExecutorOptions *executor_options(const Executor *executor)
{
    return &executor->options;
}

const Pb__Inventory *executor_inventory(const Executor *executor)
{
    return discovery_inventory(executor->discovery);
}

gboolean executor_has_runner(const Executor *executor, Pb__Device__Kind kind)
{
    return discovery_has_runner(executor->discovery, kind);
}

const char *executor_fault(const Executor *executor, Pb__Device__Kind kind)
{
    return discovery_fault(executor->discovery, kind);
}

gboolean executor_check_tools(const Executor *executor, GError **error)
{
    const char *fault = discovery_tool_fault(executor->discovery);
    return !fault || fail(error, ERROR_INPUT, "%s", fault);
}

void executor_adopt_discovery(Executor *executor, Discovery *discovery)
{
    g_clear_pointer(&executor->discovery, discovery_free);
    executor->discovery = discovery;
}

gboolean executor_device_is_idle(const Executor *executor, const char *uuid)
{
    return task_queue_leaves_idle(&executor->queue, uuid);
}

static gboolean is_exclusive(const Executor *executor, const Pb__Experiment *experiment)
{
    if (experiment->program)
        return experiment->program->all_cards;
    const Pb__Inventory *inventory = executor_inventory(executor);
    for (gsize i = 0; i < inventory->n_benchmarks; i++)
        if (g_str_equal(inventory->benchmarks[i]->name, experiment->benchmark))
            return inventory->benchmarks[i]->exclusive;
    return FALSE;
}

static TaskNeeds needs_of(const Executor *executor, const Pb__Experiment *experiment)
{
    gboolean is_tool = experiment->program || g_str_has_prefix(experiment->benchmark, TOOL_PREFIX);
    g_autoptr(GPtrArray) files = attachments_list(experiment);
    return (TaskNeeds){.whole_machine = is_exclusive(executor, experiment),
                       .tool_runner = is_tool,
                       .new_runner = is_tool || experiment->kernel,
                       .files = files->len > 0};
}

ExecutorTask *executor_add_task(Executor *executor, const char *uuid,
                                const Pb__Experiment *experiment, TaskTerms terms,
                                const TaskHandlers *handlers, gpointer data)
{
    Arena *arena = arena_new();
    ExecutorTask *task = arena_alloc(arena, sizeof *task);
    *task = (ExecutorTask){.arena = arena,
                           .request = runner_request_for(&executor->options),
                           .needs = experiment ? needs_of(executor, experiment)
                                               : (TaskNeeds){.new_runner = TRUE},
                           .terms = terms,
                           .points = experiment ? experiment->n_points : 0,
                           .handlers = *handlers,
                           .data = data};
    Pb__RunnerRequest *request = &task->request;
    task->device_at_issue = request->device = arena_strdup(arena, uuid);
    request->experiment = experiment ? wire_copy(arena, &experiment->base) : NULL;
    request->has_probe = request->probe = !experiment;
    task_queue_add(&executor->queue, task);
    return task;
}
