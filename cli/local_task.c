#include "cli/local_task.h"

#include "analysis/report/derive.h"
#include "base/wire.h"
#include "catalogue/program.h"
#include "cli/output/progress.h"
#include "cli/output/terminal.h"
#include "record/memory_source.h"
#include "record/rules.h"

enum { OCCUPIED_PAUSE_MS = 2000 };

struct LocalTask {
    Executor *executor;
    LocalRun *local;
    const Policy *policy;
    const char **file_paths; /* of its attachments */
    GPtrArray *devices;
    guint current;
    Arena *arena;
    Pb__Experiment *remaining; /* the points that have no result yet */
    gint64 started_us, last_progress_us;
    gboolean ended, failed, is_exclusive, told_of_wait;
    TaskOutcome outcome;
    const char *reason;
    /* For deriving figures at its end, as a coordinator would. */
    const Pb__Run *run;
    ObservationSource *measured;
    gint64 last_time_us;
};

static const Pb__Device *device_of(const LocalTask *task)
{
    return task->devices->pdata[task->current];
}

static void on_result(const Pb__Run *run, const Pb__RunnerEvent *event, gpointer data)
{
    LocalTask *task = data;
    const Pb__Result *result = event->result;
    for (gsize i = 0; i < event->n_outputs; i++)
        for (gsize r = 0; r < event->outputs[i]->n_results; r++)
            local_run_add_derived(task->local, event->outputs[i]->run,
                                  event->outputs[i]->results[r]);
    local_run_add(task->local, run, result);
    memory_source_add(task->measured, run, result, NULL);
    if (!task->run || !g_str_equal(task->run->id, run->id))
        task->run = wire_copy(task->arena, &run->base);
    task->remaining->points++;
    task->remaining->n_points--;
    task->last_time_us = result->time_us;
    task->last_progress_us = g_get_monotonic_time();
    task->failed |= result->status == PB__RESULT__STATUS__FAILED;
}

static void on_run_end(const Pb__Run *run, const Pb__Result *cut_short, gpointer data)
{
    LocalTask *task = data;
    if (record_has_end_readings(run))
        local_run_add_readings(task->local, run);
    if (cut_short)
        local_run_add_derived(task->local, run, cut_short);
    if (task->run && g_str_equal(task->run->id, run->id))
        task->run = wire_copy(task->arena, &run->base);
}

static void derive(LocalTask *task)
{
    g_autoptr(GPtrArray) derived =
        report_derive(task->arena, memory_source_observations(task->measured), task->last_time_us);
    for (guint i = 0; i < derived->len; i++)
        local_run_add_derived(task->local, task->run, derived->pdata[i]);
}

static void print_note(const LocalTask *task, const char *what, const char *reason)
{
    progress_erase();
    say(stderr, "%s on %s: %s%s", task->remaining->benchmark, device_of(task)->model, reason, what);
}

static gboolean try_device(gpointer data);

/* FALSE when the patience has run out. A task that has begun stays on its device. */
static gboolean switch_device_or_wait(LocalTask *task, const char *reason)
{
    gint64 now_us = g_get_monotonic_time();
    task->last_progress_us = task->last_progress_us ? task->last_progress_us : now_us;
    task->current = task->run ? task->current : (task->current + 1) % task->devices->len;
    if (!task->run && task->current > 0) {
        try_device(task);
        return TRUE;
    }
    if (now_us - task->last_progress_us >= task->policy->patience_s * G_USEC_PER_SEC)
        return FALSE;
    g_autofree char *patience = duration_format(task->policy->patience_s);
    g_autofree char *hint =
        g_strdup_printf("; waiting up to %s (see --patience and --share-gpus)", patience);
    if (!task->told_of_wait)
        print_note(task, hint, reason);
    task->told_of_wait = TRUE;
    g_timeout_add(OCCUPIED_PAUSE_MS, try_device, task);
    return TRUE;
}

static void on_end(TaskOutcome outcome, const char *reason, gpointer data)
{
    LocalTask *task = data;
    if (outcome == TASK_OCCUPIED && switch_device_or_wait(task, reason))
        return;
    task->ended = TRUE;
    task->outcome = outcome;
    task->reason = arena_strdup(task->arena, reason);
    task->failed |= outcome != TASK_FINISHED;
    if (reason)
        print_note(task, "", reason);
    if (!task->failed)
        derive(task);
}

static gboolean try_device(gpointer data)
{
    static const TaskHandlers HANDLERS = {on_result, on_run_end, on_end};
    LocalTask *task = data;
    const Policy *policy = task->policy;
    gint64 spent_ms = (g_get_monotonic_time() - task->started_us) / 1000;
    TaskTerms terms = {1000 * policy->timeout_s,
                       policy->deadline_s ? MAX(1000 * policy->deadline_s - spent_ms, 1) : 0};
    ExecutorTask *added = executor_add_task(task->executor, device_of(task)->uuid, task->remaining,
                                            terms, &HANDLERS, task);
    executor_give_files(added, task->file_paths);
    return G_SOURCE_REMOVE;
}

LocalTask *local_task_start(Executor *executor, LocalRun *local, const Experiment *experiment,
                            const Spec *spec, GPtrArray *devices)
{
    const Benchmark *benchmark = experiment->benchmark;
    LocalTask *task = g_new(LocalTask, 1);
    *task = (LocalTask){executor,
                        local,
                        &spec->policy,
                        .devices = g_ptr_array_ref(devices),
                        .arena = arena_new(),
                        .is_exclusive = benchmark->exclusive,
                        .started_us = g_get_monotonic_time(),
                        .measured = memory_source_new()};
    task->remaining = wire_new(task->arena, &pb__experiment__descriptor);
    task->remaining->benchmark = (char *)benchmark->name;
    task->remaining->version = (char *)benchmark->version;
    task->remaining->points = experiment->points;
    task->remaining->n_points = experiment->n_points;
    task->remaining->kernel = (Pb__Kernel *)benchmark->kernel;
    if (benchmark_is_program(benchmark))
        task->remaining->program = (Pb__Tool *)benchmark->tool;
    g_autoptr(GPtrArray) files = attachments_list(task->remaining);
    task->file_paths = arena_alloc(task->arena, (files->len + 1) * sizeof(char *));
    for (guint i = 0; i < files->len; i++)
        task->file_paths[i] =
            g_hash_table_lookup(spec->file_paths, ((Pb__Attachment *)files->pdata[i])->sha256);
    try_device(task);
    return task;
}

void local_task_free(LocalTask *task)
{
    g_ptr_array_unref(task->devices);
    arena_free(task->arena);
    source_free(task->measured);
    g_free(task);
}

gboolean local_task_has_ended(const LocalTask *task)
{
    return task->ended;
}

const Pb__Device *local_task_done_on(const LocalTask *task)
{
    return task->failed ? NULL : device_of(task);
}

LocalTaskState local_task_state(const LocalTask *task)
{
    return (LocalTaskState){task->remaining->benchmark, device_of(task), task->ended,
                            task->is_exclusive,         task->outcome,   task->reason};
}
