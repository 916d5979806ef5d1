/* The runner's side of proto/runner.proto. */
#include "kernels/harness/backend.h"

#include "base/error.h"
#include "base/files.h"
#include "base/program.h"
#include "catalogue/tuning.h"
#include "kernels/harness/race.h"

#include <unistd.h>

typedef struct {
    const Backend *backend;
    Arena *arena;
    const Pb__RunnerRequest *request;
    FILE *events;
    Tenants tenants; /* at the last look */
    char *tenant_names;
    Race *race; /* NULL without a budget */
    gboolean opened, a_point_failed, stays;
} RunnerContext;

static gboolean emit(FILE *events, Pb__RunnerEvent event, GError **error)
{
    g_autoptr(GBytes) frame = wire_pack_frame(&event.base);
    gsize size;
    const void *data = g_bytes_get_data(frame, &size);
    return (fwrite(data, size, 1, events) == 1 && fflush(events) == 0) ||
           fail_errno(error, "cannot write an event");
}

#define EVENT(member, CASE, value)                                                                 \
    ((Pb__RunnerEvent){PROTOBUF_C_MESSAGE_INIT(&pb__runner_event__descriptor),                     \
                       .event_case = PB__RUNNER_EVENT__EVENT_##CASE, .member = (value)})

/* Tells the supervisor whose fault the error is. Returns FALSE. */
static gboolean report_trouble(const RunnerContext *context, Pb__Trouble__Cause cause,
                               GError **error)
{
    Pb__Trouble trouble = PB__TROUBLE__INIT;
    trouble.cause = cause;
    trouble.reason = wire_text(context->arena, (*error)->message);
    if (cause == PB__TROUBLE__CAUSE__OCCUPIED && context->backend->occupied_card)
        trouble.device = (char *)context->backend->occupied_card();
    emit(context->events, EVENT(trouble, TROUBLE, &trouble), NULL);
    return FALSE;
}

Pb__OfferedBenchmark *benchmark_offer(Arena *arena, const Benchmark *benchmark)
{
    Pb__OfferedBenchmark *offer = wire_new(arena, &pb__offered_benchmark__descriptor);
    offer->name = (char *)benchmark->name;
    offer->version = (char *)benchmark->version;
    offer->has_exclusive = offer->exclusive = benchmark->exclusive;
    return offer;
}

static gboolean discover(RunnerContext *context, GError **error)
{
    const Backend *backend = context->backend;
    Arena *arena = context->arena;
    Pb__Inventory inventory = PB__INVENTORY__INIT;
    backend->discover(arena, context->request, &inventory);
    for (const BenchmarkEntry *entry = backend->entries; entry->benchmark; entry++)
        ARENA_APPEND(arena, &inventory, benchmarks, benchmark_offer(arena, entry->benchmark));
    context->stays = inventory.stays;
    return emit(context->events, EVENT(inventory, INVENTORY, &inventory), error);
}

const char *const *request_hidden_paths(Arena *arena, const Pb__RunnerRequest *request)
{
    const char **paths = arena_alloc(arena, (request->n_hidden + 1) * sizeof *paths);
    for (gsize i = 0; i < request->n_hidden; i++)
        paths[i] = request->hidden[i];
    return paths;
}

static const BenchmarkEntry *adopt_kernel(const RunnerContext *context, GError **error)
{
    const Pb__RunnerRequest *request = context->request;
    if (!request->allow_kernels || !context->backend->adopt_kernel) {
        fail(error, ERROR_INPUT, "this agent was not started with --allow-kernels");
        return NULL;
    }
    return context->backend->adopt_kernel(context->arena, request, error);
}

static const BenchmarkEntry *find_entry(const RunnerContext *context,
                                        const Pb__Experiment *experiment, GError **error)
{
    const Backend *backend = context->backend;
    const BenchmarkEntry *entry = backend->entries;
    if (experiment->kernel)
        entry = adopt_kernel(context, error);
    else if (backend->adopt_tool)
        entry = backend->adopt_tool(context->arena, context->request, error);
    if (!entry)
        return NULL;
    for (; entry->benchmark; entry++)
        if (g_str_equal(entry->benchmark->name, experiment->benchmark) &&
            g_str_equal(entry->benchmark->version, experiment->version))
            return entry;
    fail(error, ERROR_INPUT, "this runner has no %s of version %s", experiment->benchmark,
         experiment->version);
    return NULL;
}

/* Ignoring what a newer coordinator added would measure something other than was asked. */
static gboolean check_experiment(const Benchmark *benchmark, const Pb__Experiment *experiment,
                                 GError **error)
{
    for (gsize i = 0; i < experiment->n_points; i++) {
        g_autoptr(Arena) arena = arena_new();
        if (!trial_new(arena, benchmark, experiment->points[i], 0, error))
            return FALSE;
    }
    return wire_is_understood(&experiment->base) ||
           fail(error, ERROR_INPUT,
                "the experiment holds settings that are newer than this runner");
}

static void look_for_tenants(RunnerContext *context)
{
    if (context->backend->find_tenants)
        context->tenants = context->backend->find_tenants(context->arena, context->request->device,
                                                          &context->tenant_names);
}

static gboolean check_device_is_free(const RunnerContext *context, GError **error)
{
    if (context->tenants != TENANTS_PRESENT || context->request->share)
        return TRUE;
    fail(error, ERROR_UNAVAILABLE, "%s", context->tenant_names);
    return report_trouble(context, PB__TROUBLE__CAUSE__OCCUPIED, error);
}

/* The first look comes before the device is touched: even an idle context takes memory that a
 * tenant may need. */
static gboolean open_device(RunnerContext *context, const BenchmarkEntry *entry, GError **error)
{
    Pb__Run run = PB__RUN__INIT;
    run.id = arena_adopt(context->arena, g_uuid_string_random());
    run.time_us = g_get_real_time();
    run.host = context->request->host;
    run.gpufarm_version = GPUFARM_VERSION;
    look_for_tenants(context);
    if (!check_device_is_free(context, error))
        return FALSE;
    if (!context->backend->open(context->arena, context->request, entry, &run, error)) {
        gboolean denied = error_code(*error) == ERROR_DENIED;
        return report_trouble(
            context, denied ? PB__TROUBLE__CAUSE__OCCUPIED : PB__TROUBLE__CAUSE__DEVICE, error);
    }
    context->opened = TRUE;
    look_for_tenants(context);
    return emit(context->events, EVENT(run, RUN, &run), error);
}

/* After any failure the process is not trusted with another task, nor after a user's kernel. */
static gboolean close_device(RunnerContext *context, gboolean ok, GError **error)
{
    if (!context->opened || !context->backend->close)
        return ok;
    Pb__RunEnd end = PB__RUN_END__INIT;
    gboolean failed = !ok || context->a_point_failed;
    gboolean can_stay = context->backend->close(context->arena, failed, &end);
    context->stays = can_stay && !failed && !context->request->experiment->kernel;
    end.has_stays = end.stays = context->stays;
    return emit(context->events, EVENT(end, END, &end), ok ? error : NULL) && ok;
}

static gboolean on_heartbeat(Trial *trial, gpointer data)
{
    RunnerContext *context = data;
    Pb__Heartbeat heartbeat = PB__HEARTBEAT__INIT;
    emit(context->events, EVENT(heartbeat, HEARTBEAT, &heartbeat), NULL);
    look_for_tenants(context);
    trial_note_tenants(trial, context->tenants);
    return context->tenants != TENANTS_PRESENT || context->request->share;
}

static gboolean measure_point(RunnerContext *context, const BenchmarkEntry *entry,
                              const Pb__Point *point, GError **error)
{
    const Backend *backend = context->backend;
    g_autoptr(Arena) arena = arena_new();
    Trial *trial = trial_new(arena, entry->benchmark, point, backend->precision, NULL);
    if (context->race && race_is_over(context->race)) {
        trial_unsupported(trial, BUDGET_SPENT);
        return emit(context->events, EVENT(result, RESULT, trial_conclude(trial, NULL)), error);
    }
    if (context->race)
        race_enter(context->race, trial);
    trial_note_tenants(trial, context->tenants);
    trial_set_heartbeat(trial, on_heartbeat, context);
    backend->begin_trial(trial, entry->benchmark);
    if (trial_ok(trial))
        entry->measure(trial);
    Pb__Telemetry *telemetry = NULL;
    gboolean usable = backend->end_trial(trial, arena, &telemetry, error);
    /* No result, so that the point is still open for when the device works again. */
    if (!usable && error_code(*error) == ERROR_UNAVAILABLE)
        return report_trouble(context, PB__TROUBLE__CAUSE__DEVICE, error);
    if (usable && trial_refusal(trial)) {
        fail(error, ERROR_INPUT, "%s", trial_refusal(trial));
        return report_trouble(context, PB__TROUBLE__CAUSE__REQUEST, error);
    }

    look_for_tenants(context);
    trial_note_tenants(trial, context->tenants);
    Pb__Result *result = trial_conclude(trial, telemetry);
    if (context->race)
        race_add_result(context->race, result);
    context->a_point_failed |= result->status == PB__RESULT__STATUS__FAILED;
    Pb__RunnerEvent event = EVENT(result, RESULT, result);
    if (backend->add_outputs)
        backend->add_outputs(trial, &event);
    return emit(context->events, event, usable ? error : NULL) && usable;
}

static gboolean measure(RunnerContext *context, GError **error)
{
    const Pb__Experiment *experiment = context->request->experiment;
    const BenchmarkEntry *entry = find_entry(context, experiment, error);
    if (!entry || !check_experiment(entry->benchmark, experiment, error))
        return report_trouble(context, PB__TROUBLE__CAUSE__REQUEST, error);
    gboolean ok = open_device(context, entry, error);
    context->race = race_new(entry->benchmark);
    for (gsize i = 0; ok && i < experiment->n_points; i++)
        ok = check_device_is_free(context, error) &&
             measure_point(context, entry, experiment->points[i], error);
    g_clear_pointer(&context->race, race_free);
    return close_device(context, ok, error);
}

/* TRUE if it went well, and the runner stays for another request. */
static gboolean serve_request(const Backend *backend, FILE *events, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const Pb__RunnerRequest *request =
        wire_read_request(arena, &pb__runner_request__descriptor, error);
    if (!request)
        return FALSE;
    if (request->protocol != RUNNER_PROTOCOL)
        return fail(error, ERROR_INPUT, "asked to speak protocol %u, but it speaks %d",
                    request->protocol, RUNNER_PROTOCOL);
    RunnerContext context = {backend, arena, request, events};
    if (request->device && request->experiment)
        return measure(&context, error) && context.stays;
    if (!request->device || !request->probe)
        return discover(&context, error) && context.stays;
    if (open_device(&context, NULL, error))
        check_device_is_free(&context, error);
    return FALSE;
}

static gboolean await_input(void)
{
    return ungetc(getchar(), stdin) != EOF;
}

static void serve(const Backend *backend, GError **error)
{
    /* Whatever a library prints must not land among the events. */
    g_autoptr(FILE) events = fdopen(dup(STDOUT_FILENO), "w");
    if (!events || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        fail_errno(error, "cannot set up standard output");
        return;
    }
    while (serve_request(backend, events, error) && await_input()) {
    }
}

int harness_serve(const Backend *backend, const char *program_name)
{
    program_init(program_name);
    g_autoptr(GError) error = NULL;
    serve(backend, &error);
    return program_exit_status(error);
}
