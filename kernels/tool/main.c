/* gpufarm-runner-tool: the harness, around somebody else's command. Each point runs it once. */
#include "base/error.h"
#include "base/files.h"
#include "base/program.h"
#include "catalogue/program.h"
#include "kernels/built_in.h"
#include "kernels/cuda/readings.h"
#include "kernels/cuda/tenants.h"
#include "kernels/harness/sandbox.h"
#include "kernels/tool/command.h"
#include "kernels/tool/descendants.h"
#include "kernels/tool/offer.h"
#include "kernels/tool/outputs.h"
#include "kernels/tool/program.h"

enum { SENSOR_PERIOD_US = 500000 };
static const char PROGRAM_NAME[] = "gpufarm-runner-tool";

/* A runner serves one task. */
static struct {
    const char *folder;
    const Pb__Tool *tool;
    const char *executable;
    gboolean is_program;
    int sandbox; /* -1 for a declared tool */
    gint64 timeout_s;
    ToolCards cards;
    const char *occupied_card;
    Pb__Run run;
} task;

static struct {
    Arena *arena;
    Outputs outputs;
    gint64 sensed_us;
} point;

static Pb__Readings *first_readings(Arena *arena, const ToolCard *card)
{
    Fields start = readings_at_start(arena, card->nvml);
    Pb__Readings *readings = wire_new(arena, &pb__readings__descriptor);
    readings->start = start.items;
    readings->n_start = start.count;
    return start.count > 0 ? readings : NULL;
}

/* The cards of a host's task have a run for each point, which is whole when it is reported. */
static void begin_card_runs(void)
{
    for (ToolCard *card = task.cards.each; card < task.cards.each + task.cards.count; card++) {
        card->run = task.tool->all_cards ? wire_copy(point.arena, &task.run.base) : &task.run;
        if (!task.tool->all_cards)
            continue;
        card->run->id = arena_adopt(point.arena, g_uuid_string_random());
        card->run->time_us = g_get_real_time();
        card->run->device = card->device;
        card->run->readings = first_readings(point.arena, card);
    }
}

static void end_card_runs(gboolean failed)
{
    for (gsize i = 0; task.tool->all_cards && i < task.cards.count; i++) {
        const ToolCard *card = &task.cards.each[i];
        /* One wait for an Xid serves them all. */
        Fields end = readings_at_end(point.arena, card->nvml, failed && i == 0);
        if (card->run->readings) {
            card->run->readings->end = end.items;
            card->run->readings->n_end = end.count;
        }
    }
}

static GStrv command_environment(void)
{
    GStrv environment = task.is_program ? program_environment(task.folder) : g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (GStrv name = names; *name; name++)
        if (g_str_has_prefix(*name, "GPUFARM_"))
            environment = g_environ_unsetenv(environment, *name);
    environment = g_environ_setenv(environment, "TMPDIR", task.folder, TRUE);
    for (gsize i = 0; i < task.tool->n_env; i++)
        environment =
            g_environ_setenv(environment, task.tool->env[i]->name, task.tool->env[i]->text, TRUE);
    g_autofree char *uuids = g_strjoinv(",", (GStrv)task.cards.uuids);
    return g_environ_setenv(environment, "CUDA_VISIBLE_DEVICES", uuids, TRUE);
}

static void on_wait(gpointer trial)
{
    trial_pause(trial, 0);
    if (g_get_monotonic_time() - point.sensed_us < SENSOR_PERIOD_US)
        return;
    cards_read_sensors(&task.cards);
    point.sensed_us = g_get_monotonic_time();
}

static void fail_with_last_words(Trial *trial, const char *cause, const Printed *printed)
{
    g_autofree char *words =
        g_utf8_make_valid(printed->last_words->str, (gssize)printed->last_words->len);
    g_strstrip(words);
    trial_fail(trial, "%.600s%s%s", cause, *words ? "; its standard error ends: " : "", words);
}

static void judge(Trial *trial, const GError *error, const Printed *printed)
{
    const Outputs *outputs = &point.outputs;
    const Pb__Result *failed = outputs->first_failed;
    if (error || failed) {
        g_autofree char *cause =
            g_strdup_printf("%s%s%s%s%s", error ? error->message : "", error && failed ? "; " : "",
                            failed ? failed->benchmark : "", failed ? " failed: " : "",
                            failed ? failed->reason : "");
        fail_with_last_words(trial, cause, printed);
    } else if (outputs->figures > 0) {
        trial_record_exact(trial, TOOL_METRIC, (double)outputs->figures);
    } else if (outputs->first_unsupported) {
        trial_unsupported(trial, "%s", outputs->first_unsupported->reason);
    } else {
        fail_with_last_words(trial, "it gave no figure", printed);
    }
}

static void measure(Trial *trial)
{
    g_auto(GStrv) argv = tool_command_line(task.tool, trial_params(trial), task.cards.uuids);
    g_auto(GStrv) environment = command_environment();
    g_autofree char *line = g_strjoinv(" ", argv);
    trial_fact_text(trial, "command", wire_text(point.arena, line));
    g_free(argv[0]);
    argv[0] = g_strdup(task.executable);

    g_auto(Printed) printed;
    g_autoptr(GError) error = NULL;
    point.sensed_us = g_get_monotonic_time();
    gboolean ok = command_run(&(ToolCommand){argv, environment, task.folder, task.timeout_s,
                                             on_wait, trial, task.sandbox},
                              &printed, &error);
    if (!task.cards.each[0].sensed)
        cards_read_sensors(&task.cards);
    if (!outputs_read(&point.outputs, printed.output, !ok, ok ? &error : NULL) && ok)
        fail_in(&error, "it gave no figure");
    judge(trial, error, &printed);
}

static const Benchmark *prepare(Arena *arena, const Pb__RunnerRequest *request, GError **error)
{
    task.sandbox = -1;
    task.is_program = request->experiment->program != NULL;
    if (!task.is_program) {
        const Benchmark *declared = offer_find(arena, request, error);
        task.executable = declared ? declared->tool->command[0] : NULL;
        return declared;
    }
    const Benchmark *program =
        program_prepare(arena, request, task.folder, &task.executable, error);
    if (program)
        task.sandbox =
            sandbox_for_program(task.folder, request_hidden_paths(arena, request), error);
    return task.sandbox >= 0 ? program : NULL;
}

static const BenchmarkEntry *adopt_tool(Arena *arena, const Pb__RunnerRequest *request,
                                        GError **error)
{
    const Benchmark *benchmark = prepare(arena, request, error);
    if (!benchmark)
        return NULL;
    if (request->n_cards == 0 || request->target->kind != benchmark->kind) {
        fail(error, ERROR_INPUT, "%s has no card to run on", benchmark->name);
        return NULL;
    }
    task.tool = benchmark->tool;
    task.timeout_s = task.tool->has_timeout_s ? task.tool->timeout_s : request->point_timeout_s;
    task.cards = cards_of_request(arena, request);
    BenchmarkEntry *entries = arena_alloc(arena, 2 * sizeof *entries);
    entries[0] = (BenchmarkEntry){benchmark, measure};
    return entries;
}

static char *hash_command(void)
{
    if (task.is_program)
        return program_hash(task.tool);
    g_autoptr(FILE) file = open_input(task.executable, NULL);
    gint64 size;
    return file ? copy_and_hash(file, NULL, task.executable, &size, NULL) : NULL;
}

static gboolean open_task(Arena *arena, const Pb__RunnerRequest *request,
                          const BenchmarkEntry *entry, Pb__Run *run, GError **error)
{
    if (!entry)
        return fail(error, ERROR_INPUT, "this runner probes no device");
    run->device = task.tool->all_cards ? request->target : task.cards.each[0].device;
    run->kernel_hash = arena_adopt(arena, hash_command());
    if (!task.tool->all_cards)
        run->readings = first_readings(arena, &task.cards.each[0]);
    task.run = *run;
    return TRUE;
}

static gboolean close_task(Arena *arena, gboolean failed, Pb__RunEnd *end)
{
    g_clear_pointer(&point.arena, arena_free);
    if (task.tool->all_cards)
        return FALSE;
    Fields readings = readings_at_end(arena, task.cards.each[0].nvml, failed);
    end->readings = readings.items;
    end->n_readings = readings.count;
    return FALSE;
}

static void begin_trial(Trial *trial, const Benchmark *benchmark G_GNUC_UNUSED)
{
    g_clear_pointer(&point.arena, arena_free);
    point.arena = arena_new();
    cards_forget_sensors(&task.cards);
    begin_card_runs();
    point.outputs =
        outputs_new(point.arena, task.tool, trial_params(trial), &task.cards, &task.run);
    for (gsize i = 0; task.tool->all_cards && i < task.cards.count; i++)
        if (g_str_has_prefix(task.cards.uuids[i], "MIG"))
            trial_unsupported(trial, "a process cannot use all cards while one is cut into slices");
}

static gboolean end_trial(Trial *trial, Arena *arena, Pb__Telemetry **telemetry,
                          GError **error G_GNUC_UNUSED)
{
    end_card_runs(!trial_ok(trial));
    *telemetry = task.tool->all_cards ? NULL : card_telemetry(arena, &task.cards.each[0]);
    return TRUE;
}

static Tenants find_tenants(Arena *arena, const char *uuid G_GNUC_UNUSED, char **who)
{
    Tenants found = TENANTS_NONE;
    /* Nothing tells the command's own processes from others. */
    if (descendants_exist())
        return found;
    for (gsize i = 0; i < task.cards.count && found != TENANTS_PRESENT; i++) {
        task.occupied_card = task.cards.uuids[i];
        Tenants on_card = tenants_find(arena, task.occupied_card, FALSE, who);
        found = on_card == TENANTS_NONE ? found : on_card;
    }
    return found;
}

static const char *occupied_card(void)
{
    return task.occupied_card;
}

static void add_outputs(const Trial *trial, Pb__RunnerEvent *event)
{
    outputs_attach(&point.outputs, trial_tenants(trial), event);
}

static void discover(Arena *arena, const Pb__RunnerRequest *request, Pb__Inventory *inventory)
{
    program_offer(arena, request, inventory);
    offer_tools(arena, request, inventory);
}

static int serve(const char *folder)
{
    static const BenchmarkEntry NO_ENTRIES[] = {{0}};
    static const Backend BACKEND = {.entries = NO_ENTRIES,
                                    .discover = discover,
                                    .open = open_task,
                                    .begin_trial = begin_trial,
                                    .end_trial = end_trial,
                                    .find_tenants = find_tenants,
                                    .close = close_task,
                                    .adopt_tool = adopt_tool,
                                    .occupied_card = occupied_card,
                                    .add_outputs = add_outputs};
    task.folder = folder;
    return harness_serve(&BACKEND, PROGRAM_NAME);
}

int main(void)
{
    program_init(PROGRAM_NAME);
    catalogue_use(BUILT_IN_BENCHMARKS);
    return descendants_supervise(serve);
}
