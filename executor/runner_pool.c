#include "executor/runner_pool.h"

/* Long enough for an agent to deliver a task's results and be given the next. */
enum { RUNNER_STAY_MS = 1000 };

struct RunnerPool {
    TaskQueue *queue;
    guint silence_timeout_s;
    GHashTable *runners; /* DeviceRunners, by UUID */
};

/* A device has one runner at most, since a second would take the first for a tenant. */
typedef struct {
    RunnerPool *pool;
    char *uuid;
    Runner *process;
    ExecutorTask *task; /* NULL between tasks */
    gint64 job;
    gboolean has_served;
    guint stay_timer; /* runs while it could take another task */
} DeviceRunner;

static void device_runner_free(gpointer data)
{
    DeviceRunner *runner = data;
    g_clear_handle_id(&runner->stay_timer, g_source_remove);
    g_free(runner->uuid);
    g_free(runner);
}

RunnerPool *runner_pool_new(TaskQueue *queue, guint silence_timeout_s)
{
    RunnerPool *pool = g_new(RunnerPool, 1);
    *pool = (RunnerPool){queue, silence_timeout_s,
                         g_hash_table_new_full(g_str_hash, g_str_equal, NULL, device_runner_free)};
    return pool;
}

void runner_pool_free(RunnerPool *pool)
{
    g_autoptr(GList) runners = g_hash_table_get_values(pool->runners);
    for (const GList *link = runners; link; link = link->next)
        runner_dismiss(((DeviceRunner *)link->data)->process);
    for (const GList *link = runners; link; link = link->next)
        runner_await_and_free(((DeviceRunner *)link->data)->process);
    g_hash_table_unref(pool->runners);
    g_free(pool);
}

/* It stays while its device waits, so that its exit does not disturb an exclusive task. */
static gboolean on_stay_over(gpointer data)
{
    DeviceRunner *runner = data;
    if (!task_queue_leaves_idle(runner->pool->queue, runner->uuid))
        return G_SOURCE_CONTINUE;
    runner->stay_timer = 0;
    runner_dismiss(runner->process);
    return G_SOURCE_REMOVE;
}

static void let_stay(DeviceRunner *runner)
{
    runner->task = NULL;
    runner->has_served = TRUE;
    runner->stay_timer = g_timeout_add(RUNNER_STAY_MS, on_stay_over, runner);
    runner_rest(runner->process);
}

static gboolean on_runner_event(const Pb__RunnerEvent *event, gpointer data, GError **error)
{
    DeviceRunner *runner = data;
    ExecutorTask *task = runner->task;
    if (!task_take_event(task, event, error))
        return FALSE;
    if (event->event_case != PB__RUNNER_EVENT__EVENT_END)
        return TRUE;
    if (event->end->stays && !task->reason && task->results == task->points) {
        let_stay(runner);
        task_end(task);
    } else {
        runner_dismiss(runner->process); /* the task ends with the process */
    }
    return TRUE;
}

static void on_runner_end(const GError *error, gpointer data)
{
    DeviceRunner *runner = data;
    RunnerPool *pool = runner->pool;
    if (runner->task)
        task_lose_runner(runner->task, runner->has_served, error);
    else if (error)
        g_message("after its last task on %s, %s", runner->uuid, error->message);
    g_hash_table_remove(pool->runners, runner->uuid);
    task_queue_schedule(pool->queue);
}

static const RunnerHandlers RUNNER_HANDLERS = {on_runner_event, on_runner_end};

/* It belongs to job 0, which is that of `gpufarm run`. */
void runner_pool_keep(RunnerPool *pool, Runner *process, const char *uuid)
{
    DeviceRunner *runner = g_new(DeviceRunner, 1);
    *runner = (DeviceRunner){pool, g_strdup(uuid), process};
    g_hash_table_insert(pool->runners, runner->uuid, runner);
    runner_hand_over(process, &RUNNER_HANDLERS, runner);
    let_stay(runner);
}

gboolean runner_pool_start(RunnerPool *pool, const char *program, ExecutorTask *task,
                           GError **error)
{
    DeviceRunner *runner = g_new(DeviceRunner, 1);
    *runner =
        (DeviceRunner){pool, g_strdup(task->request.device), .task = task, .job = task->terms.job};
    runner->process = runner_start(program, &task->request, pool->silence_timeout_s,
                                   &RUNNER_HANDLERS, runner, error);
    if (!runner->process) {
        device_runner_free(runner);
        return FALSE;
    }
    if (task->needs.tool_runner)
        runner_let_clean_up(runner->process);
    g_hash_table_insert(pool->runners, runner->uuid, runner);
    task_begin(task, runner->process);
    return TRUE;
}

/* A task that the runner may not serve waits for its exit. */
static void reuse_or_dismiss(DeviceRunner *runner, ExecutorTask *task)
{
    if (!runner->stay_timer)
        return;
    g_clear_handle_id(&runner->stay_timer, g_source_remove);
    if (task->needs.new_runner || task->terms.job != runner->job) {
        runner_dismiss(runner->process);
        return;
    }
    runner_send(runner->process, &task->request);
    runner->task = task;
    task_begin(task, runner->process);
}

gboolean runner_pool_reuse_or_dismiss(RunnerPool *pool, ExecutorTask *task)
{
    /* A runner that stays keeps its context, which a tool of all cards would take for a tenant. */
    gboolean all_are_in_the_way = task->needs.tool_runner && task->needs.whole_machine;
    gboolean found = FALSE;
    g_autoptr(GList) runners = g_hash_table_get_values(pool->runners);
    for (const GList *link = runners; link; link = link->next) {
        DeviceRunner *runner = link->data;
        if (all_are_in_the_way || g_str_equal(runner->uuid, task->request.device)) {
            reuse_or_dismiss(runner, task);
            found = TRUE;
        }
    }
    return found;
}
