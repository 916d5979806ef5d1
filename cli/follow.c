#include "cli/follow.h"

#include "base/error.h"
#include "base/units.h"
#include "cli/action.h"
#include "cli/new_job.h"
#include "cli/output/job_status.h"
#include "cli/output/progress.h"
#include "cli/output/rows.h"
#include "cli/output/terminal.h"

enum { SHORTEST_PAUSE_US = 50000, LONGEST_PAUSE_US = 2000000, MOST_FAILURES_SHOWN = 20 };

static json_t *fetch_job(Client *client, gint64 id, const char *suffix, GError **error)
{
    g_autofree char *path = g_strdup_printf(JOBS_PATH "/%" G_GINT64_FORMAT "%s", id, suffix);
    return client_get(client, path, NULL, error);
}

static void print_new_obstacles(const json_t *job, GHashTable *printed)
{
    const json_t *obstacle;
    gsize i;
    json_array_foreach (json_object_get(job, "obstacles"), i, obstacle) {
        const char *text = json_string_value(obstacle);
        if (g_hash_table_add(printed, g_strdup(text))) {
            progress_erase();
            say(stderr, "A task waits: %s.", text);
        }
    }
}

/* Returns the job with its tasks. Outlasts a restart of the coordinator or the database, as the job
 * itself does. */
static json_t *await_end(Client *client, gint64 id, GError **error)
{
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gboolean reachable = TRUE;;) {
        gint64 asked_at = g_get_monotonic_time();
        g_autoptr(GError) poll_error = NULL;
        g_autoptr(json_t) job = fetch_job(client, id, "", &poll_error);
        if (!job || json_text_at(job, "ended"))
            progress_erase();
        if (json_text_at(job, "ended"))
            return fetch_job(client, id, "/tasks", error);
        if (!job && error_code(poll_error) != ERROR_UNAVAILABLE) {
            g_propagate_error(error, g_steal_pointer(&poll_error));
            return NULL;
        }
        if (!job && reachable)
            say(stderr, "Still waiting: %s", poll_error->message);
        reachable = job != NULL;
        print_new_obstacles(job, printed);
        gint64 points = json_integer_at(job, "points");
        if (job)
            progress_draw(points - json_integer_at(job, "missing"), points, "points",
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

static void print_failures(const json_t *job)
{
    const json_t *task;
    gsize i, failures = 0;
    json_array_foreach (json_object_get(job, "tasks"), i, task) {
        g_autofree char *host = row_place(task);
        const char *device = json_text_at(task, "device");
        if (!g_str_equal(json_text_at(task, "state"), "failed") ||
            failures++ >= MOST_FAILURES_SHOWN)
            continue;
        say(stderr, "%s on %s%s%s: %s", json_text_at(task, "benchmark"), host ? host : "",
            host ? ", " : "", device ? device : json_text_at(task, "target"),
            json_text_at(task, "error"));
    }
    if (failures > MOST_FAILURES_SHOWN)
        say(stderr, "and %zu more, which `gpufarm job %" G_GINT64_FORMAT "` lists",
            failures - MOST_FAILURES_SHOWN, json_integer_at(job, "id"));
}

static gboolean report_end(const json_t *job, GError **error)
{
    job_print_reasons(stderr, json_object_get(job, "warnings"));
    job_print_reasons(stderr, json_object_get(job, "unmeasured"));
    print_failures(job);
    g_autofree char *counts = job_counts(job);
    g_autofree char *duration = job_duration(job);
    if (!job_check_done(job, error))
        return FALSE;
    say(stderr, "Done in %s: %s. See `gpufarm results --job %" G_GINT64_FORMAT "`.", duration,
        counts, json_integer_at(job, "id"));
    return TRUE;
}

gboolean follow_job(Client *client, gint64 id, gboolean wait, Format format, GError **error)
{
    fflush(stdout);
    g_autoptr(json_t) job = wait ? await_end(client, id, error) : fetch_job(client, id, "", error);
    if (!job)
        return FALSE;
    print_job(job, format);
    return wait ? report_end(job, error) : TRUE;
}

static void warn_of_shortfalls(const json_t *plan)
{
    gint64 unserved = 0, most_devices = 0;
    const json_t *experiment;
    gsize i;
    json_array_foreach (json_object_get(plan, "experiments"), i, experiment) {
        gint64 devices = (gint64)json_array_size(json_object_get(experiment, "devices"));
        unserved += json_integer_at(experiment, "unserved");
        most_devices = MAX(most_devices, MIN(devices, json_integer_at(experiment, "tasks")));
    }
    g_autofree char *patience = duration_format(json_integer_at(plan, "patience_s"));
    if (unserved > 0)
        say(stderr,
            "Some of its devices cannot take work just now (see `gpufarm devices`); their "
            "tasks fail if that lasts %s.",
            patience);
    if (most_devices < json_integer_at(plan, "expect"))
        say(stderr,
            "It will fail, since it expects %" G_GINT64_FORMAT
            " devices and goes to only %" G_GINT64_FORMAT "%s.",
            json_integer_at(plan, "expect"), most_devices,
            g_str_equal(json_text_at(plan, "spread"), "each") ? "" : "; try --spread each");
}

static void warn_of_unknown_targets(Client *client, gint64 id)
{
    g_autoptr(json_t) job = fetch_job(client, id, "", NULL);
    const json_t *targets = json_object_get(json_object_get(job, "targets"), "host");
    g_autofree const char **hosts = g_new0(const char *, json_array_size(targets) + 1);
    for (gsize i = 0; i < json_array_size(targets); i++)
        hosts[i] = json_string_value(json_array_get(targets, i));
    warn_of_unknown_hosts(client, hosts);
}

static void announce(Client *client, const json_t *plan, FILE *stream)
{
    gint64 id = json_integer_at(plan, "id");
    job_print_omissions(plan);
    say(stream, "Submitted job %" G_GINT64_FORMAT " (%s).", id, json_text_at(plan, "name"));
    fflush(stdout);
    if (json_true_at(plan, "replayed"))
        say(stderr, "The farm had it already, under the same idempotency key.");
    else
        warn_of_shortfalls(plan);
    if (g_str_equal(json_text_at(plan, "spread"), "each"))
        warn_of_unknown_targets(client, id);
}

gboolean follow_plan(Client *client, const json_t *plan, gboolean wait, Format format,
                     GError **error)
{
    announce(client, plan, format == FORMAT_TABLE ? stdout : stderr);
    return follow_job(client, json_integer_at(plan, "id"), wait, format, error);
}

json_t *follow_to_end(Client *client, const json_t *plan, GError **error)
{
    announce(client, plan, stderr);
    json_t *job = await_end(client, json_integer_at(plan, "id"), error);
    if (json_integer_at(job, "missing") > 0)
        print_failures(job);
    return job;
}
