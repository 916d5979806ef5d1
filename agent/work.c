#include "agent/work.h"

#include "common/text.h"
#include "common/wire.h"

/* Each batch costs a sync here and a commit there. */
enum { BATCH_DELAY_MS = 250, BATCH_RESULTS = 500, FULL_DISK_RETRY_MS = 2000 };

struct Work {
    Rig *rig;
    Spool *spool;
    GList *attempts;
    WorkListener on_change;
    gpointer data;
};

typedef struct {
    Work *work;
    RigTask *task; /* NULL once the runner has ended */
    gboolean handed_back, spool_failed;
    Arena *arena;
    Pb__Report batch; /* not yet on disk */
    guint timer;
} Attempt;

Work *work_new(Rig *rig, Spool *spool, WorkListener on_change, gpointer data)
{
    Work *work = g_new(Work, 1);
    *work = (Work){rig, spool, NULL, on_change, data};
    return work;
}

static void attempt_free(gpointer data)
{
    Attempt *attempt = data;
    g_clear_handle_id(&attempt->timer, g_source_remove);
    arena_free(attempt->arena);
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
}

static gboolean on_batch_due(gpointer data);

static void spool_batch(Attempt *attempt)
{
    Work *work = attempt->work;
    g_clear_handle_id(&attempt->timer, g_source_remove);
    g_autoptr(GError) error = NULL;
    if (!spool_add(work->spool, &attempt->batch, &error)) {
        if (!attempt->spool_failed)
            g_warning("%s; keeping the results in memory and taking no new work", error->message);
        attempt->spool_failed = TRUE;
        attempt->timer = g_timeout_add(FULL_DISK_RETRY_MS, on_batch_due, attempt);
        return;
    }
    gboolean ended = !attempt->task;
    attempt->spool_failed = FALSE;
    begin_batch(attempt, attempt->batch.attempt);
    if (ended) {
        work->attempts = g_list_remove(work->attempts, attempt);
        attempt_free(attempt);
    }
    work->on_change(ended, work->data);
}

static gboolean on_batch_due(gpointer data)
{
    Attempt *attempt = data;
    attempt->timer = 0;
    spool_batch(attempt);
    return G_SOURCE_REMOVE;
}

static void on_result(const Pb__Run *run, const Pb__Result *result, gpointer data)
{
    Attempt *attempt = data;
    if (!attempt->batch.run)
        attempt->batch.run = wire_copy(attempt->arena, &run->base);
    ARENA_APPEND(attempt->arena, &attempt->batch, results,
                 wire_copy(attempt->arena, &result->base));
    if (attempt->batch.n_results == BATCH_RESULTS)
        spool_batch(attempt);
    else if (!attempt->timer)
        attempt->timer = g_timeout_add(BATCH_DELAY_MS, on_batch_due, attempt);
    /* What waits in memory must still fit in one message. */
    if (attempt->spool_failed)
        work_hand_back(attempt->work, attempt->batch.attempt,
                       "the agent cannot write to its spool");
}

static void on_task_end(const GError *error, gpointer data)
{
    Attempt *attempt = data;
    Pb__AttemptEnd *end = wire_new(attempt->arena, &pb__attempt_end__descriptor);
    end->outcome = PB__ATTEMPT_END__OUTCOME__FINISHED;
    if (error) {
        end->outcome = attempt->handed_back ? PB__ATTEMPT_END__OUTCOME__RETURNED
                                            : PB__ATTEMPT_END__OUTCOME__FAILED;
        end->error = wire_text(attempt->arena, error->message);
    }
    g_message("attempt %" G_GINT64_FORMAT ": %s", attempt->batch.attempt,
              error ? error->message : "finished");
    attempt->batch.end = end;
    attempt->task = NULL;
    spool_batch(attempt);
}

void work_start(Work *work, const Pb__Assignment *assignment)
{
    static const RigHandlers HANDLERS = {on_result, on_task_end};
    g_message("attempt %" G_GINT64_FORMAT ": job %" G_GINT64_FORMAT ", %s, %zu point%s, on %s",
              assignment->attempt, assignment->job, assignment->experiment->benchmark,
              assignment->experiment->n_points,
              text_plural((gint64)assignment->experiment->n_points), assignment->device);
    Attempt *attempt = g_new0(Attempt, 1);
    attempt->work = work;
    begin_batch(attempt, assignment->attempt);
    attempt->task =
        rig_add_task(work->rig, assignment->device, assignment->experiment, &HANDLERS, attempt);
    work->attempts = g_list_append(work->attempts, attempt);
}

static void hand_back(Attempt *attempt, const char *reason)
{
    attempt->handed_back = TRUE;
    if (attempt->task)
        rig_stop_task(attempt->task, reason);
}

void work_hand_back(Work *work, gint64 attempt, const char *reason)
{
    for (GList *link = work->attempts; link; link = link->next)
        if (((Attempt *)link->data)->batch.attempt == attempt)
            hand_back(link->data, reason);
}

void work_hand_back_all(Work *work, const char *reason)
{
    for (GList *link = work->attempts; link; link = link->next)
        hand_back(link->data, reason);
}

gboolean work_is_idle(const Work *work)
{
    return !work->attempts;
}

void work_describe(const Work *work, gboolean wants_more, Arena *arena, Pb__Poll *poll)
{
    spool_list_attempts(work->spool, arena, poll);
    for (const GList *link = work->attempts; link; link = link->next) {
        const Attempt *attempt = link->data;
        ARENA_APPEND(arena, poll, attempts, attempt->batch.attempt);
        wants_more &= !attempt->spool_failed;
    }
    const Pb__Inventory *inventory = rig_inventory(work->rig);
    for (gsize i = 0; wants_more && i < inventory->n_devices; i++)
        if (rig_device_is_idle(work->rig, inventory->devices[i]->uuid))
            ARENA_APPEND(arena, poll, idle_devices, inventory->devices[i]->uuid);
}
