#include "common/rig.h"

#include "common/error.h"
#include "common/files.h"
#include "common/runner.h"
#include "common/wire.h"

static const struct {
    const char *program;
    const char *if_missing;
} RUNNERS[] = {
    {"gpufarm-runner-cuda", "no GPU is offered: this gpufarm was built without the CUDA Toolkit"},
    {"gpufarm-runner-host", "the host is not offered: gpufarm-runner-host is missing"},
};

struct Rig {
    Arena *arena;
    char *host;
    guint patience_s;
    Pb__Inventory inventory;
    GHashTable *programs; /* the runner's path, by device UUID */
    GQueue tasks;         /* running or waiting, oldest first */
    guint scheduler;
};

struct RigTask {
    Rig *rig;
    Arena *arena;
    Pb__RunnerRequest request;
    gboolean exclusive;
    Runner *runner;    /* NULL while it waits */
    char *stop_reason; /* set if it was stopped while waiting */
    const Pb__Run *run;
    gsize results;
    RigHandlers handlers;
    gpointer data;
};

typedef struct {
    Rig *rig;
    char *program;
    gboolean ended;
} Discovery;

static Pb__RunnerRequest request_new(const Rig *rig)
{
    Pb__RunnerRequest request = PB__RUNNER_REQUEST__INIT;
    request.protocol = RUNNER_PROTOCOL;
    request.host = rig->host;
    return request;
}

static void add_note(Rig *rig, const char *note)
{
    ARENA_APPEND(rig->arena, &rig->inventory, notes, wire_text(rig->arena, note));
}

static gboolean on_inventory(const Pb__RunnerEvent *event, gpointer data, GError **error)
{
    const Discovery *discovery = data;
    Rig *rig = discovery->rig;
    if (event->event_case != PB__RUNNER_EVENT__EVENT_INVENTORY)
        return fail(error, ERROR_FAILED, "it was asked for its devices and sent something else");
    const Pb__Inventory *found = wire_copy(rig->arena, &event->inventory->base);
    for (gsize i = 0; i < found->n_devices; i++)
        if (g_hash_table_insert(rig->programs, found->devices[i]->uuid, discovery->program))
            ARENA_APPEND(rig->arena, &rig->inventory, devices, found->devices[i]);
    for (gsize i = 0; i < found->n_benchmarks; i++)
        ARENA_APPEND(rig->arena, &rig->inventory, benchmarks, found->benchmarks[i]);
    for (gsize i = 0; i < found->n_notes; i++)
        add_note(rig, found->notes[i]);
    return TRUE;
}

static void on_discovery_end(const GError *error, gpointer data)
{
    Discovery *discovery = data;
    discovery->ended = TRUE;
    if (error) {
        g_autofree char *name = g_path_get_basename(discovery->program);
        g_autofree char *note = g_strdup_printf("%s failed: %s", name, error->message);
        add_note(discovery->rig, note);
    }
}

static void discover_with(Rig *rig, char *program)
{
    static const RunnerHandlers HANDLERS = {on_inventory, on_discovery_end};
    Discovery discovery = {rig, program, FALSE};
    Pb__RunnerRequest request = request_new(rig);
    g_autoptr(GError) error = NULL;
    if (!runner_start(program, &request, rig->patience_s, &HANDLERS, &discovery, &error))
        on_discovery_end(error, &discovery);
    while (!discovery.ended)
        g_main_context_iteration(NULL, TRUE);
}

Rig *rig_discover(const char *host, guint patience_s)
{
    Rig *rig = g_new(Rig, 1);
    *rig = (Rig){.arena = arena_new(), .patience_s = patience_s, .inventory = PB__INVENTORY__INIT};
    rig->host = wire_text(rig->arena, host);
    rig->programs = g_hash_table_new(g_str_hash, g_str_equal);
    const char *folder = g_getenv("GPUFARM_RUNNER_DIR");
    for (gsize i = 0; i < G_N_ELEMENTS(RUNNERS); i++) {
        const char *name = RUNNERS[i].program;
        char *program = arena_adopt(rig->arena, folder ? g_build_filename(folder, name, NULL)
                                                       : sibling_program(name));
        if (g_file_test(program, G_FILE_TEST_EXISTS))
            discover_with(rig, program);
        else
            add_note(rig, RUNNERS[i].if_missing);
    }
    return rig;
}

void rig_free(Rig *rig)
{
    g_clear_handle_id(&rig->scheduler, g_source_remove);
    g_hash_table_unref(rig->programs);
    arena_free(rig->arena);
    g_free(rig);
}

const char *rig_host(const Rig *rig)
{
    return rig->host;
}

const Pb__Inventory *rig_inventory(const Rig *rig)
{
    return &rig->inventory;
}

gboolean rig_device_is_idle(const Rig *rig, const char *uuid)
{
    for (const GList *link = rig->tasks.head; link; link = link->next)
        if (g_str_equal(((const RigTask *)link->data)->request.device, uuid))
            return FALSE;
    return TRUE;
}

static void schedule_soon(Rig *rig);

static gboolean on_task_event(const Pb__RunnerEvent *event, gpointer data, GError **error)
{
    RigTask *task = data;
    if (event->event_case == PB__RUNNER_EVENT__EVENT_RUN && !task->run) {
        task->run = wire_copy(task->arena, &event->run->base);
        return TRUE;
    }
    if (event->event_case != PB__RUNNER_EVENT__EVENT_RESULT || !task->run ||
        task->results == task->request.experiment->n_points)
        return fail(error, ERROR_FAILED, "it sent a message out of turn");
    task->results++;
    task->handlers.on_result(task->run, event->result, task->data);
    return TRUE;
}

static void on_task_end(const GError *error, gpointer data)
{
    RigTask *task = data;
    gsize points = task->request.experiment->n_points;
    g_autoptr(GError) cut_short = NULL;
    if (!error && task->results < points)
        fail(&cut_short, ERROR_FAILED, "the runner left after %zu of %zu points", task->results,
             points);
    g_queue_remove(&task->rig->tasks, task);
    schedule_soon(task->rig);
    task->handlers.on_end(error ? error : cut_short, task->data);
    arena_free(task->arena);
}

static void start_task(RigTask *task)
{
    static const RunnerHandlers HANDLERS = {on_task_event, on_task_end};
    const Rig *rig = task->rig;
    const char *program = g_hash_table_lookup(rig->programs, task->request.device);
    g_autoptr(GError) error = NULL;
    if (task->stop_reason)
        fail(&error, ERROR_FAILED, "%s", task->stop_reason);
    else if (!program)
        fail(&error, ERROR_FAILED, "this machine has no device %s", task->request.device);
    else if (task->request.experiment->n_points > 0)
        task->runner =
            runner_start(program, &task->request, rig->patience_s, &HANDLERS, task, &error);
    if (!task->runner)
        on_task_end(error, task);
}

/* A task waits for each older one that it cannot run beside, so nothing is ever starved. */
static gboolean must_wait(const GList *place)
{
    const RigTask *task = place->data;
    for (const GList *link = place->prev; link; link = link->prev) {
        const RigTask *older = link->data;
        if (task->exclusive || older->exclusive ||
            g_str_equal(older->request.device, task->request.device))
            return TRUE;
    }
    return FALSE;
}

static gboolean start_due_tasks(gpointer data)
{
    Rig *rig = data;
    rig->scheduler = 0;
    for (GList *link = rig->tasks.head, *next; link; link = next) {
        RigTask *task = link->data;
        next = link->next;
        if (!task->runner && (task->stop_reason || !must_wait(link)))
            start_task(task);
    }
    return G_SOURCE_REMOVE;
}

static void schedule_soon(Rig *rig)
{
    if (!rig->scheduler)
        rig->scheduler = g_idle_add_full(G_PRIORITY_DEFAULT, start_due_tasks, rig, NULL);
}

static gboolean is_exclusive(const Rig *rig, const char *benchmark)
{
    for (gsize i = 0; i < rig->inventory.n_benchmarks; i++)
        if (g_str_equal(rig->inventory.benchmarks[i]->name, benchmark))
            return rig->inventory.benchmarks[i]->exclusive;
    return FALSE;
}

RigTask *rig_add_task(Rig *rig, const char *uuid, const Pb__Experiment *experiment,
                      const RigHandlers *handlers, gpointer data)
{
    Arena *arena = arena_new();
    RigTask *task = arena_alloc(arena, sizeof *task);
    *task = (RigTask){.rig = rig,
                      .arena = arena,
                      .request = request_new(rig),
                      .exclusive = is_exclusive(rig, experiment->benchmark),
                      .handlers = *handlers,
                      .data = data};
    task->request.device = arena_strdup(arena, uuid);
    task->request.experiment = wire_copy(arena, &experiment->base);
    g_queue_push_tail(&rig->tasks, task);
    schedule_soon(rig);
    return task;
}

void rig_stop_task(RigTask *task, const char *reason)
{
    if (task->runner) {
        runner_stop(task->runner, reason);
    } else {
        task->stop_reason = arena_strdup(task->arena, reason);
        schedule_soon(task->rig);
    }
}
