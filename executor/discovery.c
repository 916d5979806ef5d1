#include "executor/discovery.h"

#include "base/error.h"
#include "base/files.h"
#include "base/wire.h"
#include "catalogue/benchmark.h"
#include "executor/pci.h"

/* In place of a kind of device, for the runner that finds none. */
#define OF_TOOLS ((Pb__Device__Kind)0)

static const struct {
    const char *program;
    Pb__Device__Kind kind;
    const char *if_missing;
} RUNNERS[] = {
    {"gpufarm-runner-cuda", ON_GPU,
     "no GPU is offered: this gpufarm was built without the CUDA Toolkit"},
    {"gpufarm-runner-host", ON_HOST, "the host is not offered: gpufarm-runner-host is missing"},
    {"gpufarm-runner-tool", OF_TOOLS, "no tool is offered: gpufarm-runner-tool is missing"},
};

typedef struct {
    const char *program;
    Pb__Device__Kind kind;
    const char *device; /* NULL for all that the runner can see */
} RunnerQuery;

struct Discovery {
    Arena *arena;
    ExecutorOptions options;
    GQueue queries; /* the first is being asked */
    void (*on_done)(Discovery *discovery, gpointer data);
    void (*on_runner)(Runner *runner, const char *uuid, gpointer data);
    gpointer data;
    Runner *runner; /* of the first query */

    Pb__Inventory inventory;
    GHashTable *programs; /* by device UUID */
    const char *tool_runner;
    /* By kind of device. */
    const char *last_notes[ON_HOST + 1], *faults[ON_HOST + 1];
    gboolean has_runner[ON_HOST + 1];
};

static void add_query(Discovery *discovery, RunnerQuery query)
{
    RunnerQuery *copy = arena_alloc(discovery->arena, sizeof *copy);
    *copy = query;
    g_queue_push_tail(&discovery->queries, copy);
}

static void add_note(Discovery *discovery, Pb__Device__Kind kind, const char *note)
{
    char *text = wire_text(discovery->arena, note);
    discovery->last_notes[kind] = text;
    for (gsize i = 0; i < discovery->inventory.n_notes; i++)
        if (g_str_equal(discovery->inventory.notes[i], text))
            return;
    ARENA_APPEND(discovery->arena, &discovery->inventory, notes, text);
}

static void take_last_note_as_fault(Discovery *discovery, Pb__Device__Kind kind)
{
    discovery->faults[kind] = discovery->last_notes[kind];
}

static void on_answer_end(const GError *error, gpointer data);

static gboolean on_answer(const Pb__RunnerEvent *event, gpointer data, GError **error)
{
    Discovery *discovery = data;
    const RunnerQuery *query = g_queue_peek_head(&discovery->queries);
    if (event->event_case != PB__RUNNER_EVENT__EVENT_INVENTORY)
        return fail(error, ERROR_FAILED, "it was asked for its devices and sent something else");
    const Pb__Inventory *found = wire_copy(discovery->arena, &event->inventory->base);
    for (gsize i = 0; i < found->n_devices; i++)
        if (g_hash_table_insert(discovery->programs, found->devices[i]->uuid,
                                (gpointer)query->program))
            ARENA_APPEND(discovery->arena, &discovery->inventory, devices, found->devices[i]);
    for (gsize i = 0; i < found->n_nameplates; i++)
        ARENA_APPEND(discovery->arena, &discovery->inventory, nameplates, found->nameplates[i]);
    for (gsize i = 0; i < found->n_notes; i++)
        add_note(discovery, query->kind, found->notes[i]);
    if (found->incomplete)
        take_last_note_as_fault(discovery, query->kind);
    for (gsize i = 0; !query->device && i < found->n_benchmarks; i++)
        ARENA_APPEND(discovery->arena, &discovery->inventory, benchmarks, found->benchmarks[i]);
    for (gsize i = 0; i < found->n_tools; i++)
        ARENA_APPEND(discovery->arena, &discovery->inventory, tools, found->tools[i]);
    for (gsize i = 0; !query->device && i < found->n_hidden_devices; i++)
        add_query(discovery, (RunnerQuery){query->program, query->kind, found->hidden_devices[i]});
    if (found->stays && found->n_devices == 1 && discovery->on_runner) {
        discovery->on_runner(discovery->runner, found->devices[0]->uuid, discovery->data);
        on_answer_end(NULL, discovery);
    }
    return TRUE;
}

static gboolean ask_next(gpointer data);

static void on_answer_end(const GError *error, gpointer data)
{
    Discovery *discovery = data;
    const RunnerQuery *query = g_queue_pop_head(&discovery->queries);
    if (error) {
        g_autofree char *name = g_path_get_basename(query->program);
        g_autofree char *note = g_strdup_printf("%s failed: %s", name, error->message);
        add_note(discovery, query->kind, note);
        take_last_note_as_fault(discovery, query->kind);
    }
    g_idle_add_full(G_PRIORITY_DEFAULT, ask_next, discovery, NULL);
}

static Pb__Device *find_device(const Discovery *discovery, Pb__Device__Kind kind)
{
    for (gsize i = 0; i < discovery->inventory.n_devices; i++)
        if (discovery->inventory.devices[i]->kind == kind)
            return discovery->inventory.devices[i];
    return NULL;
}

/* Only an index or a UUID names a device. People and schedulers write "", -1 or NoDevFiles. */
static gboolean gpus_are_masked(void)
{
    const char *mask = g_getenv("CUDA_VISIBLE_DEVICES");
    return mask && !g_regex_match_simple("^\\s*(\\d|GPU-|MIG-)", mask, G_REGEX_RAW, 0);
}

/* To a runner, a host that has lost its driver looks like one that has no GPU. */
static void look_for_unoffered_gpu(Discovery *discovery)
{
    g_autofree char *address = pci_find_gpu();
    if (!address)
        return;
    const char *note = discovery->last_notes[ON_GPU];
    discovery->faults[ON_GPU] =
        arena_adopt(discovery->arena, g_strdup_printf("%s, though there is one at PCI address %s",
                                                      note ? note : "no GPU is offered", address));
}

/* A farm learns from the host's device of cards that it has never seen. */
static void report_gpu_fault(Discovery *discovery, Pb__Device *host)
{
    /* An array that was unpacked has no room to grow. */
    const Pb__Device unpacked = *host;
    host->n_properties = 0;
    for (gsize i = 0; i < unpacked.n_properties; i++)
        ARENA_APPEND(discovery->arena, host, properties, unpacked.properties[i]);
    ARENA_APPEND(discovery->arena, host, properties,
                 field_new_text(discovery->arena, "gpu_fault", discovery->faults[ON_GPU]));
}

static void conclude(Discovery *discovery)
{
    if (!find_device(discovery, ON_GPU)) {
        if (gpus_are_masked())
            discovery->faults[ON_GPU] = NULL;
        else if (!discovery->faults[ON_GPU])
            look_for_unoffered_gpu(discovery);
    }
    discovery->inventory.incomplete = discovery->faults[ON_GPU] || discovery->faults[ON_HOST];
    Pb__Device *host = find_device(discovery, ON_HOST);
    if (host && discovery->faults[ON_GPU])
        report_gpu_fault(discovery, host);
}

Pb__RunnerRequest runner_request_for(const ExecutorOptions *options)
{
    Pb__RunnerRequest request = PB__RUNNER_REQUEST__INIT;
    request.protocol = RUNNER_PROTOCOL;
    request.host = (char *)options->host;
    request.has_share = request.share = options->share;
    request.has_allow_kernels = request.allow_kernels = options->allow_kernels;
    request.tools = (char **)options->tools;
    request.n_tools = options->tools ? g_strv_length(request.tools) : 0;
    request.has_allow_programs = request.allow_programs = options->allow_programs;
    request.hidden = (char **)options->hidden;
    request.n_hidden = options->hidden ? g_strv_length(request.hidden) : 0;
    request.code_cache = (char *)options->code_cache;
    return request;
}

static gboolean ask_next(gpointer data)
{
    static const RunnerHandlers HANDLERS = {on_answer, on_answer_end};
    Discovery *discovery = data;
    const RunnerQuery *query = g_queue_peek_head(&discovery->queries);
    if (!query) {
        conclude(discovery);
        discovery->on_done(discovery, discovery->data);
        return G_SOURCE_REMOVE;
    }
    Pb__RunnerRequest request = runner_request_for(&discovery->options);
    request.device = (char *)query->device;
    request.has_may_stay = request.may_stay = discovery->on_runner && !query->device;
    g_autoptr(GError) error = NULL;
    discovery->runner = runner_start(query->program, &request, discovery->options.silence_timeout_s,
                                     &HANDLERS, discovery, &error);
    if (!discovery->runner)
        on_answer_end(error, discovery);
    return G_SOURCE_REMOVE;
}

Discovery *discovery_start(const ExecutorOptions *options,
                           void (*on_done)(Discovery *discovery, gpointer data), gpointer data)
{
    Discovery *discovery = g_new(Discovery, 1);
    *discovery = (Discovery){.arena = arena_new(),
                             .options = *options,
                             .on_done = on_done,
                             .data = data,
                             .inventory = PB__INVENTORY__INIT,
                             .programs = g_hash_table_new(g_str_hash, g_str_equal)};
    discovery->options.host = arena_strdup(discovery->arena, options->host);
    const char *folder = g_getenv("GPUFARM_RUNNER_DIR");
    for (gsize i = 0; i < G_N_ELEMENTS(RUNNERS); i++) {
        const char *name = RUNNERS[i].program;
        char *program = arena_adopt(discovery->arena, folder ? g_build_filename(folder, name, NULL)
                                                             : sibling_program(name));
        Pb__Device__Kind kind = RUNNERS[i].kind;
        if (kind == OF_TOOLS)
            discovery->tool_runner = program;
        if (kind == OF_TOOLS && runner_request_for(options).n_tools == 0 &&
            !options->allow_programs)
            continue;
        discovery->has_runner[kind] = g_file_test(program, G_FILE_TEST_EXISTS);
        if (discovery->has_runner[kind])
            add_query(discovery, (RunnerQuery){program, kind});
        else
            add_note(discovery, kind, RUNNERS[i].if_missing);
    }
    g_idle_add_full(G_PRIORITY_DEFAULT, ask_next, discovery, NULL);
    return discovery;
}

void discovery_keep_runner(Discovery *discovery,
                           void (*on_runner)(Runner *runner, const char *uuid, gpointer data))
{
    discovery->on_runner = on_runner;
}

void discovery_free(Discovery *discovery)
{
    g_hash_table_unref(discovery->programs);
    arena_free(discovery->arena);
    g_free(discovery);
}

const Pb__Inventory *discovery_inventory(const Discovery *discovery)
{
    return &discovery->inventory;
}

gboolean discovery_has_runner(const Discovery *discovery, Pb__Device__Kind kind)
{
    return discovery->has_runner[kind];
}

const char *discovery_fault(const Discovery *discovery, Pb__Device__Kind kind)
{
    return discovery->faults[kind];
}

const char *discovery_tool_fault(const Discovery *discovery)
{
    return discovery->faults[OF_TOOLS];
}

const char *discovery_tool_runner(const Discovery *discovery)
{
    return discovery->tool_runner;
}

const char *discovery_runner_for(const Discovery *discovery, const char *uuid)
{
    return g_hash_table_lookup(discovery->programs, uuid);
}
