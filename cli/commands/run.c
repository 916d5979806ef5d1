#include "analysis/report.h"
#include "cli/local_run.h"
#include "cli/output/job_status.h"
#include "cli/output/progress.h"
#include "cli/output/table.h"
#include "cli/spec_operand.h"
#include "common/message_json.h"
#include "common/rig.h"
#include "common/spec.h"

typedef struct {
    const Experiment *experiment;
    const Pb__Device *device;
    LocalRun *local;
    gboolean ended, any_failed;
    /* For deriving figures at its end, as a coordinator would. */
    Arena *arena;
    const Pb__Run *run;
    json_t *report_rows;
    gint64 last_time_us;
} Task;

static void on_result(const Pb__Run *run, const Pb__Result *result, gpointer data)
{
    Task *task = data;
    local_run_add(task->local, run, result);
    report_append_rows(task->report_rows, run->device->model, run, result);
    if (!task->run)
        task->run = wire_copy(task->arena, &run->base);
    task->last_time_us = result->time_us;
    task->any_failed |= result->status == PB__RESULT__STATUS__FAILED;
}

static void on_end(const GError *error, gpointer data)
{
    Task *task = data;
    task->ended = TRUE;
    if (error) {
        progress_erase();
        say(stderr, "%s on %s: %s", task->experiment->benchmark->name, task->device->model,
            error->message);
    }
    g_autoptr(json_t) derived =
        error || task->any_failed ? NULL : report_derive(task->report_rows, task->last_time_us);
    for (gsize i = 0; i < json_array_size(derived); i++)
        local_run_add_derived(task->local, task->run,
                              message_from_json(task->arena, &pb__result__descriptor,
                                                json_array_get(derived, i), NULL));
}

/* The devices that the spread asks for, among those that the targets select. */
static GPtrArray *choose_devices(const Spec *spec, const Benchmark *benchmark, const Rig *rig)
{
    const Pb__Inventory *inventory = rig_inventory(rig);
    GPtrArray *chosen = g_ptr_array_new();
    g_autoptr(GHashTable) covered = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < inventory->n_devices; i++) {
        Pb__Device *device = inventory->devices[i];
        char *shares[] = {
            [SPREAD_EACH] = device->uuid, [SPREAD_PER_MODEL] = device->model, [SPREAD_ANY] = ""};
        if (device->kind == benchmark->kind &&
            targets_select(&spec->targets, device, rig_host(rig)) &&
            g_hash_table_add(covered, shares[spec->targets.spread]))
            g_ptr_array_add(chosen, device);
    }
    return chosen;
}

static gboolean plan(const Spec *spec, const Rig *rig, GArray *tasks, gint64 *points,
                     GError **error)
{
    g_autoptr(json_t) skipped = json_array();
    for (guint e = 0; e < spec->experiments->len; e++) {
        const Experiment *experiment = spec->experiments->pdata[e];
        g_autoptr(GPtrArray) devices = choose_devices(spec, experiment->benchmark, rig);
        if (devices->len == 0 && !spec_may_skip(spec, experiment, error))
            return FALSE;
        if (devices->len == 0)
            json_array_append_new(skipped, json_string(experiment->benchmark->name));
        for (guint d = 0; d < devices->len; d++)
            g_array_append_vals(tasks, &(Task){experiment, devices->pdata[d]}, 1);
        *points += (gint64)(devices->len * json_array_size(experiment->points));
    }
    if (tasks->len == 0)
        return spec_fail_unmatched(spec, error);
    job_print_skipped(skipped);
    return TRUE;
}

static void measure(Rig *rig, LocalRun *local, GArray *tasks)
{
    static const RigHandlers HANDLERS = {on_result, on_end};
    Task *first = &g_array_index(tasks, Task, 0);
    for (Task *task = first; task < first + tasks->len; task++) {
        const Benchmark *benchmark = task->experiment->benchmark;
        task->local = local;
        task->arena = arena_new();
        task->report_rows = json_array();
        rig_add_task(rig, task->device->uuid,
                     experiment_from_json(task->arena, benchmark->name, benchmark->version,
                                          task->experiment->points, NULL),
                     &HANDLERS, task);
    }
    for (Task *task = first; task < first + tasks->len; task++) {
        while (!task->ended)
            g_main_context_iteration(NULL, TRUE);
        arena_free(task->arena);
        json_decref(task->report_rows);
    }
}

static Spec *read_spec(const Invocation *invocation, GError **error)
{
    g_autoptr(GBytes) text = NULL;
    const char *source = invocation->operands[0];
    return spec_operand_read(source, &text, error)
               ? spec_read(source, text, invocation->forwarded, error)
               : NULL;
}

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    g_autoptr(Spec) spec =
        format_read(invocation, &format, error) ? read_spec(invocation, error) : NULL;
    if (!spec)
        return FALSE;
    const char *host = option_text(invocation, "as-host");
    g_autoptr(Rig) rig = rig_discover(host ? host : g_get_host_name(), RIG_DEFAULT_PATIENCE_S);
    for (gsize i = 0; i < rig_inventory(rig)->n_notes; i++)
        say(stderr, "Note: %s", rig_inventory(rig)->notes[i]);

    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    gint64 points = 0;
    g_autoptr(LocalRun) local =
        plan(spec, rig, tasks, &points, error)
            ? local_run_new(points, option_text(invocation, "output"), error)
            : NULL;
    if (!local)
        return FALSE;
    measure(rig, local, tasks);
    return local_run_conclude(local, format, error);
}

const Command run_command = {
    .name = "run",
    .operands = "SPEC",
    .summary = "Measure on this machine, with no server",
    .details = SPEC_OPERAND_HELP,
    .example = "gpufarm run latency.global --param 'footprint=4KiB..1GiB*4' -o latency.jsonl",
    .options = OPTION_GROUPS(
        OPTIONS({"output", "FILE", "Also keep the results, for `gpufarm import`", LOCAL, 'o'},
                {"as-host", "NAME", "This machine's name in the results (its host name)"}),
        SPEC_OPTIONS, SELECTOR_OPTIONS, FORMAT_OPTION),
    .run = run,
};
