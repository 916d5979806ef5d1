#include "cli/client.h"
#include "cli/output/cells.h"
#include "cli/output/job_status.h"
#include "cli/output/listing.h"
#include "cli/output/progress.h"
#include "cli/output/table.h"
#include "cli/spec_operand.h"
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"

enum { SHORTEST_PAUSE_US = 50000, LONGEST_PAUSE_US = 2000000, MOST_POINTS_SHOWN = 20 };

static json_t *post_spec(Client *client, const Invocation *invocation, GError **error)
{
    g_autoptr(GBytes) text = NULL;
    if (!spec_operand_read(invocation->operands[0], &text, error))
        return NULL;
    g_autoptr(FILE) body =
        text ? fmemopen((void *)g_bytes_get_data(text, NULL), g_bytes_get_size(text), "r") : NULL;
    g_autoptr(json_t) query = json_copy(invocation->forwarded);
    g_autofree char *source = g_filename_display_name(invocation->operands[0]);
    json_object_set_new(query, "source", json_string(source));
    if (option_given(invocation, "dry-run"))
        json_object_set_new(query, "dry_run", json_string("true"));
    return client_post(client, "/api/v1/jobs", query, body, error);
}

static void print_planned_experiment(const json_t *experiment)
{
    const char *benchmark = json_text_at(experiment, "benchmark");
    const json_t *points = json_object_get(experiment, "params"), *device;
    gint64 count = json_integer_at(experiment, "points"),
           tasks = json_integer_at(experiment, "tasks");
    say(stdout,
        "%s: %" G_GINT64_FORMAT " point%s, on %" G_GINT64_FORMAT " of these devices:", benchmark,
        count, text_plural(count), tasks);
    gsize i;
    json_array_foreach (json_object_get(experiment, "devices"), i, device)
        say(stdout, "  %s  %s  %s%s", json_text_at(device, "host"), json_text_at(device, "device"),
            json_text_at(device, "model"),
            json_is_true(json_object_get(device, "online")) ? "" : "  (offline)");
    for (i = 0; i < (gsize)MIN(count, MOST_POINTS_SHOWN); i++) {
        g_autofree char *params = cell_params(benchmark, json_array_get(points, i));
        say(stdout, "    %s", params);
    }
    if (count > MOST_POINTS_SHOWN)
        say(stdout, "    and %" G_GINT64_FORMAT " more, which --format csv lists",
            count - MOST_POINTS_SHOWN);
}

static void print_plan(const json_t *plan, Format format)
{
    g_autoptr(json_t) points = json_array();
    const json_t *experiment;
    json_t *params;
    gsize e, p;
    json_array_foreach (json_object_get(plan, "experiments"), e, experiment) {
        if (format == FORMAT_TABLE)
            print_planned_experiment(experiment);
        json_array_foreach (json_object_get(experiment, "params"), p, params)
            json_array_append_new(points,
                                  json_pack("{s:s, s:O, s:O}", "benchmark",
                                            json_text_at(experiment, "benchmark"), "params", params,
                                            "tasks", json_object_get(experiment, "tasks")));
    }
    if (format == FORMAT_CSV)
        listing_print(&(Layout){.csv_columns = "benchmark params tasks"}, format, points);
    if (format == FORMAT_JSON)
        print_json(plan);
}

static void warn_of_offline_devices(const json_t *plan)
{
    const json_t *experiment, *device;
    gsize e, d;
    json_array_foreach (json_object_get(plan, "experiments"), e, experiment) {
        gint64 online = 0;
        json_array_foreach (json_object_get(experiment, "devices"), d, device)
            online += json_is_true(json_object_get(device, "online"));
        if (online < json_integer_at(experiment, "tasks"))
            say(stderr, "%s waits for a device that is offline; see `gpufarm devices`.",
                json_text_at(experiment, "benchmark"));
    }
}

/* Outlasts a restart of the coordinator or the database, as the job itself does. */
static gboolean await_end(Client *client, const char *path, GError **error)
{
    for (gboolean reachable = TRUE;;) {
        gint64 asked_at = g_get_monotonic_time();
        g_autoptr(GError) trouble = NULL;
        g_autoptr(json_t) job = client_get(client, path, NULL, &trouble);
        if (!job || json_text_at(job, "ended"))
            progress_erase();
        if (json_text_at(job, "ended"))
            return TRUE;
        if (!job && error_code(trouble) != ERROR_UNAVAILABLE) {
            g_propagate_error(error, g_steal_pointer(&trouble));
            return FALSE;
        }
        if (!job && reachable)
            say(stderr, "Still waiting: %s", trouble->message);
        reachable = job != NULL;
        gint64 points = json_integer_at(job, "points");
        if (job)
            progress_draw(points - json_integer_at(job, "missing"), points,
                          g_str_equal(json_text_at(job, "state"), "queued") ? "queued" : "");
        /* A large job is costly to ask about, so it is asked about less often. */
        g_usleep(
            CLAMP(10 * (g_get_monotonic_time() - asked_at), SHORTEST_PAUSE_US, LONGEST_PAUSE_US));
    }
}

static void print_job(const json_t *job, Format format)
{
    g_autoptr(json_t) rows = json_pack("[O]", job);
    if (format == FORMAT_JSON)
        print_json(job);
    if (format == FORMAT_CSV)
        listing_print(&(Layout){.csv_columns = JOB_COLUMNS}, format, rows);
}

static gboolean report_end(const json_t *job, GError **error)
{
    const json_t *task;
    gsize i;
    job_print_unmeasured(stderr, json_object_get(job, "unmeasured"));
    json_array_foreach (json_object_get(job, "tasks"), i, task)
        if (g_str_equal(json_text_at(task, "state"), "failed"))
            say(stderr, "%s on %s, %s: %s", json_text_at(task, "benchmark"),
                json_text_at(task, "host"), json_text_at(task, "device"),
                json_text_at(task, "error"));
    gint64 id = json_integer_at(job, "id");
    g_autofree char *counts = job_counts(job);
    g_autofree char *duration = job_duration(job);
    if (!g_str_equal(json_text_at(job, "state"), "done"))
        return fail(error, ERROR_FAILED, "job %" G_GINT64_FORMAT " failed: %s", id, counts);
    say(stderr, "Done in %s: %s. See `gpufarm results --job %" G_GINT64_FORMAT "`.", duration,
        counts, id);
    return TRUE;
}

static gboolean follow(Client *client, const json_t *plan, gboolean wait, Format format,
                       GError **error)
{
    gint64 id = json_integer_at(plan, "id");
    say(format == FORMAT_TABLE ? stdout : stderr, "Submitted job %" G_GINT64_FORMAT " (%s).", id,
        json_text_at(plan, "name"));
    fflush(stdout);
    warn_of_offline_devices(plan);
    g_autofree char *path = g_strdup_printf("/api/v1/jobs/%" G_GINT64_FORMAT, id);
    g_autofree char *tasks_path = g_strconcat(path, "/tasks", NULL);
    if (wait && !await_end(client, path, error))
        return FALSE;
    g_autoptr(json_t) job = client_get(client, wait ? tasks_path : path, NULL, error);
    if (job)
        print_job(job, format);
    return job && (!wait || report_end(job, error));
}

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    g_autoptr(Client) client =
        format_read(invocation, &format, error) ? client_open(invocation, error) : NULL;
    g_autoptr(json_t) plan = client ? post_spec(client, invocation, error) : NULL;
    if (!plan)
        return FALSE;
    job_print_skipped(json_object_get(plan, "skipped"));
    if (!option_given(invocation, "dry-run"))
        return follow(client, plan, option_given(invocation, "wait"), format, error);
    print_plan(plan, format);
    return TRUE;
}

const Command submit_command = {
    .name = "submit",
    .operands = "SPEC",
    .summary = "Give the farm a job",
    .details = SPEC_OPERAND_HELP,
    .example = "gpufarm submit quick --wait\n"
               "  gpufarm submit bandwidth.dram --model '*H100*' --spread each --dry-run",
    .options = OPTION_GROUPS(
        OPTIONS({"wait", NULL, "Follow the job to its end; exit 1 if results are missing"},
                {"dry-run", NULL, "Show the points and the matching devices, and submit nothing"},
                {"name", "NAME", "The job's name", FORWARDED}),
        SPEC_OPTIONS, SELECTOR_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
