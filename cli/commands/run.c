#include "cli/output/figures.h"
#include "cli/output/job_status.h"
#include "cli/output/progress.h"
#include "cli/output/table.h"
#include "cli/spec_operand.h"
#include "common/error.h"
#include "common/files.h"
#include "common/message_json.h"
#include "common/record.h"
#include "common/result_file.h"
#include "common/rig.h"
#include "common/spec.h"

typedef struct {
    FILE *output;
    char *output_run; /* the id of the last run written there */
    json_t *rows;
    json_t *counts;     /* by status, and "missing" */
    json_t *unmeasured; /* by all that makes two reasons the same */
    gint64 points;
    guint open_tasks;
} Session;

typedef struct {
    Session *session;
    const Experiment *experiment;
    const Pb__Device *device;
} Task;

static void add_to_count(json_t *counts, const char *key, gint64 amount)
{
    json_object_set_new(counts, key, json_integer(json_integer_at(counts, key) + amount));
}

static void write_result(Session *session, const Pb__Run *run, const Pb__Result *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_strcmp0(run->id, session->output_run) != 0) {
        result_file_append_run(text, run);
        g_free(session->output_run);
        session->output_run = g_strdup(run->id);
    }
    result_file_append_result(text, result);
    /* At once, so that a run that is cut short leaves a file that can be imported. */
    fputs(text->str, session->output);
    fflush(session->output);
}

static void note_unmeasured(Session *session, const Pb__Run *run, json_t *result)
{
    json_t *entry = json_pack("{s:s}", "model", run->device->model);
    json_copy_members(entry, result, (const char *[]){"status", "benchmark", "reason", NULL});
    g_autofree char *key = json_to_key(entry);
    json_object_set(entry, "example", json_member(result, "params", json_object));
    json_object_update_missing_new(session->unmeasured, json_pack("{s:o}", key, entry));
    add_to_count(json_object_get(session->unmeasured, key), "points", 1);
}

static void on_result(const Pb__Run *run, const Pb__Result *result, gpointer data)
{
    Session *session = ((Task *)data)->session;
    g_autoptr(json_t) json = message_to_json(&result->base);
    if (session->output)
        write_result(session, run, result);
    record_append_rows(session->rows, run, result);
    if (result->status != PB__RESULT__STATUS__MEASURED)
        note_unmeasured(session, run, json);
    add_to_count(session->counts, json_text_at(json, "status"), 1);
    add_to_count(session->counts, "missing", -1);
    progress_draw(session->points - json_integer_at(session->counts, "missing"), session->points,
                  result->benchmark);
}

static void on_end(const GError *error, gpointer data)
{
    const Task *task = data;
    task->session->open_tasks--;
    if (!error)
        return;
    progress_erase();
    say(stderr, "%s on %s: %s", task->experiment->benchmark->name, task->device->model,
        error->message);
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

static gboolean plan(const Spec *spec, const Rig *rig, Session *session, GArray *tasks,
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
            g_array_append_vals(tasks, &(Task){session, experiment, devices->pdata[d]}, 1);
        session->points += (gint64)(devices->len * json_array_size(experiment->points));
    }
    if (tasks->len == 0)
        return spec_fail_unmatched(spec, error);
    job_print_skipped(skipped);
    return TRUE;
}

static void measure(Rig *rig, Session *session, GArray *tasks)
{
    static const RigHandlers HANDLERS = {on_result, on_end};
    add_to_count(session->counts, "missing", session->points);
    for (; session->open_tasks < tasks->len; session->open_tasks++) {
        Task *task = &g_array_index(tasks, Task, session->open_tasks);
        const Benchmark *benchmark = task->experiment->benchmark;
        g_autoptr(Arena) arena = arena_new();
        rig_add_task(rig, task->device->uuid,
                     experiment_from_json(arena, benchmark->name, benchmark->version,
                                          task->experiment->points, NULL),
                     &HANDLERS, task);
    }
    while (session->open_tasks > 0)
        g_main_context_iteration(NULL, TRUE);
    progress_erase();
    g_free(session->output_run);
}

static FILE *open_output(const char *path, GError **error)
{
    g_autoptr(GString) header = g_string_new(NULL);
    result_file_append_header(header);
    FILE *file = fopen(path, "we");
    if (file)
        fputs(header->str, file);
    else
        fail_errno(error, "cannot write %s", path);
    return file;
}

static gboolean conclude(const Session *session, Format format, const char *path, GError **error)
{
    listing_print(&FIGURES_LAYOUT, format, session->rows);
    g_autoptr(json_t) unmeasured = json_array();
    const char *key;
    json_t *entry;
    json_object_foreach (session->unmeasured, key, entry)
        json_array_append(unmeasured, entry);
    job_print_unmeasured(stderr, unmeasured);

    g_autofree char *counts = job_counts(session->counts);
    if (path && !sync_file(session->output, path, error))
        return FALSE;
    if (json_integer_at(session->counts, "failed") + json_integer_at(session->counts, "missing") >
        0)
        return fail(error, ERROR_FAILED, "%s", counts);
    say(stderr, "%s.", counts);
    return TRUE;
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
    const char *host = option_text(invocation, "as-host"),
               *path = option_text(invocation, "output");
    g_autoptr(Rig) rig = rig_discover(host ? host : g_get_host_name(), RIG_DEFAULT_PATIENCE_S);
    for (gsize i = 0; i < rig_inventory(rig)->n_notes; i++)
        say(stderr, "Note: %s", rig_inventory(rig)->notes[i]);

    g_autoptr(json_t) rows = json_array();
    g_autoptr(json_t) counts = json_object();
    g_autoptr(json_t) unmeasured = json_object();
    Session session = {.rows = rows, .counts = counts, .unmeasured = unmeasured};
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    if (!plan(spec, rig, &session, tasks, error))
        return FALSE;
    g_autoptr(FILE) output = session.output = path ? open_output(path, error) : NULL;
    if (path && !output)
        return FALSE;
    measure(rig, &session, tasks);
    return conclude(&session, format, path, error);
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
