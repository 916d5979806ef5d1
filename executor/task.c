#include "executor/task.h"

#include "base/error.h"
#include "base/wire.h"

/* A task waits for each older one that it cannot run beside, so nothing is ever starved. */
static gboolean must_wait(const GList *place)
{
    const ExecutorTask *task = place->data;
    for (const GList *link = place->prev; link; link = link->prev) {
        const ExecutorTask *older = link->data;
        if (task->needs.whole_machine || older->needs.whole_machine ||
            g_str_equal(older->request.device, task->request.device))
            return TRUE;
    }
    return FALSE;
}

static gboolean start_due_tasks(gpointer data)
{
    TaskQueue *queue = data;
    queue->scheduler = 0;
    for (GList *link = queue->tasks.head, *next; link; link = next) {
        ExecutorTask *task = link->data;
        next = link->next;
        if (!task->runner && (task->reason || (!task->needs.files && !must_wait(link))))
            queue->start(task, queue->data);
    }
    return G_SOURCE_REMOVE;
}

void task_queue_schedule(TaskQueue *queue)
{
    if (!queue->scheduler)
        queue->scheduler = g_idle_add_full(G_PRIORITY_DEFAULT, start_due_tasks, queue, NULL);
}

gboolean task_queue_leaves_idle(const TaskQueue *queue, const char *uuid)
{
    for (const GList *link = queue->tasks.head; link; link = link->next) {
        const ExecutorTask *task = link->data;
        if (task->needs.whole_machine || g_str_equal(task->request.device, uuid))
            return FALSE;
    }
    return TRUE;
}

void task_set_outcome(ExecutorTask *task, TaskOutcome outcome, const char *reason)
{
    if (task->reason)
        return;
    task->outcome = outcome;
    task->reason = arena_strdup(task->arena, reason);
}

static void stop(ExecutorTask *task, TaskOutcome outcome, const char *reason)
{
    task_set_outcome(task, outcome, reason);
    if (task->runner)
        runner_stop(task->runner, reason);
    else
        task_queue_schedule(task->queue);
}

static gboolean on_timeout(gpointer data)
{
    ExecutorTask *task = data;
    task->timeout_timer = 0;
    g_autofree char *limit = duration_format(MAX(task->terms.timeout_ms / 1000, 1));
    g_autofree char *reason = g_strdup_printf("stopped at its timeout of %s", limit);
    stop(task, TASK_OVERDUE, reason);
    return G_SOURCE_REMOVE;
}

static gboolean on_deadline(gpointer data)
{
    ExecutorTask *task = data;
    task->deadline_timer = 0;
    stop(task, TASK_OVERDUE, "the job passed its deadline");
    return G_SOURCE_REMOVE;
}

/* GLib's timers reach 49 days; a limit beyond that is no concern of one task. */
static guint start_timer(gint64 limit_ms, GSourceFunc on_due, ExecutorTask *task)
{
    return limit_ms > 0 && limit_ms <= G_MAXUINT ? g_timeout_add((guint)limit_ms, on_due, task) : 0;
}

void task_queue_add(TaskQueue *queue, ExecutorTask *task)
{
    task->queue = queue;
    task->deadline_timer = start_timer(task->terms.deadline_ms, on_deadline, task);
    g_queue_push_tail(&queue->tasks, task);
    task_queue_schedule(queue);
}

void task_begin(ExecutorTask *task, Runner *runner)
{
    task->runner = runner;
    task->begun_us = g_get_monotonic_time();
    if (!task->timeout_timer)
        task->timeout_timer = start_timer(task->terms.timeout_ms, on_timeout, task);
}

static gboolean is_in_turn(const ExecutorTask *task, Pb__RunnerEvent__EventCase event)
{
    switch (event) {
    case PB__RUNNER_EVENT__EVENT_TROUBLE:
        return TRUE;
    case PB__RUNNER_EVENT__EVENT_RUN:
        return !task->run;
    case PB__RUNNER_EVENT__EVENT_HEARTBEAT:
    case PB__RUNNER_EVENT__EVENT_RESULT:
        return task->run && task->results < task->points;
    case PB__RUNNER_EVENT__EVENT_END:
        return task->run && task->points > 0;
    default:
        return FALSE;
    }
}

static void keep_end_readings(ExecutorTask *task, const Pb__RunEnd *end)
{
    const Pb__RunEnd *kept = wire_copy(task->arena, &end->base);
    if (!task->run->readings)
        task->run->readings = wire_new(task->arena, &pb__readings__descriptor);
    task->run->readings->end = kept->readings;
    task->run->readings->n_end = kept->n_readings;
}

gboolean task_take_event(ExecutorTask *task, const Pb__RunnerEvent *event, GError **error)
{
    static const TaskOutcome OUTCOMES[] = {[PB__TROUBLE__CAUSE__OCCUPIED] = TASK_OCCUPIED,
                                           [PB__TROUBLE__CAUSE__DEVICE] = TASK_DEVICE_FAULT,
                                           [PB__TROUBLE__CAUSE__REQUEST] = TASK_REFUSED};
    if (!task || !is_in_turn(task, event->event_case))
        return fail(error, ERROR_FAILED, "it sent a message out of turn");
    if (event->event_case == PB__RUNNER_EVENT__EVENT_TROUBLE) {
        task_set_outcome(task, OUTCOMES[event->trouble->cause], event->trouble->reason);
        if (event->trouble->device)
            task->device_at_issue = arena_strdup(task->arena, event->trouble->device);
    } else if (event->event_case == PB__RUNNER_EVENT__EVENT_RUN) {
        task->run = wire_copy(task->arena, &event->run->base);
    } else if (event->event_case == PB__RUNNER_EVENT__EVENT_RESULT) {
        task->results++;
        task->last_point_failed = event->result->status == PB__RESULT__STATUS__FAILED;
        task->handlers.on_result(task->run, event, task->data);
    } else if (event->event_case == PB__RUNNER_EVENT__EVENT_END && event->end->n_readings > 0) {
        keep_end_readings(task, event->end);
    }
    return TRUE;
}

/* A run that dies leaves a failed result, or it might leave no trace. A runner that exits after a
 * failed point has not begun the next. */
static const Pb__Result *describe_cut_short(const ExecutorTask *task)
{
    gboolean died = task->outcome == TASK_FAILED || task->outcome == TASK_DEVICE_FAULT;
    if (!died || task->last_point_failed || task->results == task->points)
        return NULL;
    const Pb__Experiment *experiment = task->request.experiment;
    Pb__Result *result = wire_new(task->arena, &pb__result__descriptor);
    result->benchmark = experiment->benchmark;
    result->version = experiment->version;
    result->params = experiment->points[task->results]->params;
    result->n_params = experiment->points[task->results]->n_params;
    result->time_us = g_get_real_time();
    result->status = PB__RESULT__STATUS__FAILED;
    result->reason = wire_text(task->arena, task->reason);
    return result;
}

static void tell_of_run_end(const ExecutorTask *task)
{
    const Pb__Result *cut_short = describe_cut_short(task);
    const Pb__Readings *readings = task->run->readings;
    if (cut_short || (readings && readings->n_end > 0))
        task->handlers.on_run_end(task->run, cut_short, task->data);
}

void task_end(ExecutorTask *task)
{
    if (task->run)
        tell_of_run_end(task);
    g_clear_handle_id(&task->timeout_timer, g_source_remove);
    g_clear_handle_id(&task->deadline_timer, g_source_remove);
    g_queue_remove(&task->queue->tasks, task);
    task_queue_schedule(task->queue);
    task->handlers.on_end(task->outcome, task->reason, task->data);
    arena_free(task->arena);
}

/* A variant that traps takes its runner with it, and says nothing of the others. */
static gboolean has_variants_left(const ExecutorTask *task)
{
    return task->last_point_failed && !task->reason && task->results < task->points &&
           task->request.experiment->kernel;
}

static void wait_with_the_rest(ExecutorTask *task)
{
    tell_of_run_end(task);
    Pb__Experiment *rest = task->request.experiment;
    rest->points += task->results;
    rest->n_points -= task->results;
    Pb__Kernel__Tuning *tuning = rest->kernel->tuning;
    gint64 spent_ms = (g_get_monotonic_time() - task->begun_us) / 1000;
    if (tuning && tuning->has_budget_ms)
        tuning->budget_ms = MAX(tuning->budget_ms - spent_ms, 1);
    task->points = rest->n_points;
    task->results = 0;
    task->last_point_failed = FALSE;
    task->run = NULL;
    task->runner = NULL;
}

void task_lose_runner(ExecutorTask *task, gboolean runner_had_served, const GError *error)
{
    gboolean blames_device = !task->reason || task->outcome == TASK_DEVICE_FAULT;
    if (error && error_code(error) == ERROR_UNAVAILABLE) {
        task->reason = NULL; /* a stuck process matters more than why it was to be stopped */
        task_set_outcome(task, TASK_DEVICE_FAULT, error->message);
    } else if (runner_had_served && !task->run && blames_device) {
        /* An earlier task may have spoilt the process, so this one waits for a new one. */
        g_clear_handle_id(&task->timeout_timer, g_source_remove);
        task->runner = NULL;
        task->reason = NULL;
        task->outcome = TASK_FINISHED;
        return;
    } else if (has_variants_left(task)) {
        wait_with_the_rest(task);
        return;
    }
    g_autofree char *cut_short =
        g_strdup_printf("the runner left after %zu of %zu points", task->results, task->points);
    /* Up to its Run, a runner has done nothing that depends on the experiment. */
    if (error || !task->run || task->results < task->points)
        task_set_outcome(task, task->run ? TASK_FAILED : TASK_DEVICE_FAULT,
                         error ? error->message : cut_short);
    task_end(task);
}

void executor_give_files(ExecutorTask *task, const char *const *paths)
{
    for (; *paths; paths++)
        ARENA_APPEND(task->arena, &task->request, files, arena_strdup(task->arena, *paths));
    task->needs.files = FALSE;
    task_queue_schedule(task->queue);
}

void executor_refuse_task(ExecutorTask *task, const char *reason)
{
    stop(task, TASK_REFUSED, reason);
}

const char *executor_task_device_at_issue(const ExecutorTask *task)
{
    return task->device_at_issue;
}

void executor_stop_task(ExecutorTask *task, const char *reason)
{
    stop(task, TASK_STOPPED, reason);
}
