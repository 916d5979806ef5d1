#include "agent/work.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/program.h"

/* Each batch costs a sync here and a commit there. */
enum { BATCH_DELAY_MS = 250, BATCH_RESULTS = 500, BATCH_BYTES = 1 * MiB };

struct Work {
    Executor *executor;
    Health *health;
    Spool *spool;
    FileCache *files;
    WorkListener on_change;
    gpointer data;
    GList *attempts;
    gint64 last_end_us;
};

typedef struct {
    Work *work;
    char *benchmark;
    gboolean is_users_code;
    ExecutorTask *task;
    FileClaim *files; /* if it has attachments */
    Arena *arena;
    Pb__Report batch; /* not yet in the spool */
    gsize batch_bytes;
    guint timer;
} Attempt;

Work *work_new(Executor *executor, Health *health, Spool *spool, FileCache *files,
               WorkListener on_change, gpointer data)
{
    Work *work = g_new(Work, 1);
    *work = (Work){
        executor, health, spool, files, on_change, data, .last_end_us = g_get_monotonic_time()};
    return work;
}

static void attempt_free(gpointer data)
{
    Attempt *attempt = data;
    g_clear_handle_id(&attempt->timer, g_source_remove);
    arena_free(attempt->arena);
    g_free(attempt->benchmark);
    g_free(attempt);
}

void work_free(Work *work)
{
    g_list_free_full(work->attempts, attempt_free);
    g_free(work);
}

static void begin_batch(Attempt *attempt, gint64 id)
{
    g_clear_pointer(&attempt->arena, arena_free);
    attempt->arena = arena_new();
    attempt->batch = (Pb__Report)PB__REPORT__INIT;
    attempt->batch.attempt = id;
    attempt->batch_bytes = 0;
}

static void spool_batch(Attempt *attempt)
{
    Work *work = attempt->work;
    gboolean ended = attempt->batch.end != NULL;
    g_clear_handle_id(&attempt->timer, g_source_remove);
    spool_add(work->spool, &attempt->batch);
    begin_batch(attempt, attempt->batch.attempt);
    if (ended) {
        work->attempts = g_list_remove(work->attempts, attempt);
        work->last_end_us = g_get_monotonic_time();
        attempt_free(attempt);
    }
    if (spool_is_overflowing(work->spool))
        work_hand_back_all(work, "the agent has no room for more results");
    work->on_change(ended, work->data);
}

static gboolean on_batch_due(gpointer data)
{
    Attempt *attempt = data;
    attempt->timer = 0;
    spool_batch(attempt);
    return G_SOURCE_REMOVE;
}

/* A report has one run. */
static void spool_earlier_run(Attempt *attempt, const Pb__Run *run)
{
    if (attempt->batch.run && !g_str_equal(attempt->batch.run->id, run->id))
        spool_batch(attempt);
}

static void on_result(const Pb__Run *run, const Pb__RunnerEvent *event, gpointer data)
{
    Attempt *attempt = data;
    const Pb__Result *result = event->result;
    spool_earlier_run(attempt, run);
    if (!attempt->batch.run)
        attempt->batch.run = wire_copy(attempt->arena, &run->base);
    ARENA_APPEND(attempt->arena, &attempt->batch, results,
                 wire_copy(attempt->arena, &result->base));
    attempt->batch_bytes += pb__result__get_packed_size(result);
    attempt->batch.outputs = event->outputs;
    attempt->batch.n_outputs = event->n_outputs;
    if (event->n_outputs > 0 || attempt->batch.n_results == BATCH_RESULTS ||
        attempt->batch_bytes >= BATCH_BYTES)
        spool_batch(attempt);
    else if (!attempt->timer)
        attempt->timer = g_timeout_add(BATCH_DELAY_MS, on_batch_due, attempt);
}

/* This goes to the spool with what follows: the attempt's end, or the next run. */
static void on_run_end(const Pb__Run *run, const Pb__Result *cut_short, gpointer data)
{
    Attempt *attempt = data;
    spool_earlier_run(attempt, run);
    attempt->batch.run = wire_copy(attempt->arena, &run->base);
    attempt->batch.cut_short = cut_short ? wire_copy(attempt->arena, &cut_short->base) : NULL;
}

static void add_end(Arena *arena, Pb__Report *report, TaskOutcome outcome, const char *reason)
{
    static const Pb__AttemptEnd__Outcome REPORTED_AS[] = {
        [TASK_FINISHED] = PB__ATTEMPT_END__OUTCOME__FINISHED,
        [TASK_STOPPED] = PB__ATTEMPT_END__OUTCOME__RETURNED,
        [TASK_OVERDUE] = PB__ATTEMPT_END__OUTCOME__OVERDUE,
        [TASK_OCCUPIED] = PB__ATTEMPT_END__OUTCOME__RETURNED,
        [TASK_DEVICE_FAULT] = PB__ATTEMPT_END__OUTCOME__FAULTED,
        [TASK_REFUSED] = PB__ATTEMPT_END__OUTCOME__FAILED,
        [TASK_FAILED] = PB__ATTEMPT_END__OUTCOME__FAILED,
    };
    g_message("attempt %" G_GINT64_FORMAT ": %s", report->attempt, reason ? reason : "finished");
    report->end = wire_new(arena, &pb__attempt_end__descriptor);
    report->end->outcome = REPORTED_AS[outcome];
    report->end->error = reason ? wire_text(arena, reason) : NULL;
}

static void on_task_end(TaskOutcome outcome, const char *reason, gpointer data)
{
    Attempt *attempt = data;
    add_end(attempt->arena, &attempt->batch, outcome, reason);
    /* That a user's code crashes says nothing of the card. */
    if (outcome != TASK_FAILED || !attempt->is_users_code)
        health_note_outcome(attempt->work->health, executor_task_device_at_issue(attempt->task),
                            attempt->benchmark, outcome, reason);
    if (attempt->files)
        file_cache_release(attempt->work->files, attempt->files);
    spool_batch(attempt);
}

static void on_files(const char *const *paths, const GError *error, gpointer data)
{
    const Attempt *attempt = data;
    if (paths)
        executor_give_files(attempt->task, paths);
    else
        executor_refuse_task(attempt->task, error->message);
}

/* Before anything is fetched for it. The runner checks again. */
static gboolean check_users_code(const Work *work, const Pb__Experiment *experiment, GError **error)
{
    const ExecutorOptions *options = executor_options(work->executor);
    if (experiment->kernel && !options->allow_kernels)
        return fail(error, ERROR_INPUT, "this agent was not started with --allow-kernels");
    if (experiment->program && !options->allow_programs)
        return fail(error, ERROR_INPUT, "this agent was not started with --allow-programs");
    if (experiment->program && !program_check(experiment->program, error))
        return FALSE;
    return attachments_check(experiment, error);
}

void work_fail(Work *work, gint64 attempt, const char *reason)
{
    g_autoptr(Arena) arena = arena_new();
    Pb__Report report = PB__REPORT__INIT;
    report.attempt = attempt;
    add_end(arena, &report, TASK_REFUSED, reason);
    spool_add(work->spool, &report);
}

void work_start(Work *work, const Pb__Assignment *assignment)
{
    static const TaskHandlers HANDLERS = {on_result, on_run_end, on_task_end};
    g_message("attempt %" G_GINT64_FORMAT ": job %" G_GINT64_FORMAT ", %s, %zu point%s, on %s",
              assignment->attempt, assignment->job, assignment->experiment->benchmark,
              assignment->experiment->n_points,
              text_plural((gint64)assignment->experiment->n_points), assignment->device);
    if (assignment->base.n_unknown_fields > 0) {
        work_fail(work, assignment->attempt,
                  "the task holds settings that are newer than its agent");
        return;
    }
    g_autoptr(GError) error = NULL;
    if (!check_users_code(work, assignment->experiment, &error)) {
        work_fail(work, assignment->attempt, error->message);
        return;
    }
    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){work, g_strdup(assignment->experiment->benchmark),
                         assignment->experiment->kernel || assignment->experiment->program};
    begin_batch(attempt, assignment->attempt);
    attempt->task = executor_add_task(
        work->executor, assignment->device, assignment->experiment,
        (TaskTerms){assignment->timeout_ms, assignment->deadline_ms, assignment->job}, &HANDLERS,
        attempt);
    g_autoptr(GPtrArray) files = attachments_list(assignment->experiment);
    if (files->len > 0)
        attempt->files = file_cache_claim(work->files, files, on_files, attempt);
    work->attempts = g_list_append(work->attempts, attempt);
}

void work_hand_back(Work *work, gint64 id, const char *reason)
{
    for (GList *link = work->attempts; link; link = link->next) {
        const Attempt *attempt = link->data;
        if (attempt->batch.attempt == id)
            executor_stop_task(attempt->task, reason);
    }
}

void work_hand_back_all(Work *work, const char *reason)
{
    for (GList *link = work->attempts; link; link = link->next)
        executor_stop_task(((Attempt *)link->data)->task, reason);
}

gboolean work_is_idle(const Work *work)
{
    return !work->attempts;
}

gint64 work_idle_seconds(const Work *work)
{
    return work->attempts ? 0 : (g_get_monotonic_time() - work->last_end_us) / G_USEC_PER_SEC;
}

void work_describe(const Work *work, gboolean wants_more, Arena *arena, Pb__Poll *poll)
{
    spool_list_attempts(work->spool, arena, poll);
    for (const GList *link = work->attempts; link; link = link->next)
        ARENA_APPEND(arena, poll, attempts, ((const Attempt *)link->data)->batch.attempt);
    health_list_holds(work->health, arena, poll);
    wants_more &= !spool_is_overflowing(work->spool);
    const Pb__Inventory *inventory = executor_inventory(work->executor);
    for (gsize i = 0; wants_more && i < inventory->n_devices; i++) {
        char *uuid = inventory->devices[i]->uuid;
        if (executor_device_is_idle(work->executor, uuid) && !health_holds(work->health, uuid))
            ARENA_APPEND(arena, poll, idle_devices, uuid);
    }
}
