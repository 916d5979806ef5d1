#include "cli/action.h"
#include "cli/output/cells.h"
#include "cli/output/job_status.h"
#include "cli/output/listing.h"
#include "cli/output/rows.h"

static void fill_task(Line *line, const json_t *task)
{
    const char *device = json_text_at(task, "device");
    line_copy(line, task, KEYS("benchmark", "state", "host"));
    line_set(line, "GPU", cell_plain(json_object_get(task, "index")));
    line_copy(line, task, KEYS("model"));
    line_set(line, "device", device ? cell_device(device) : g_strdup(json_text_at(task, "target")));
    line_copy(line, task, KEYS("points", "measured", "waiting", "error"));
}

static void print_job(const json_t *job, Format format)
{
    static const Layout TASKS = {"id benchmark state target host device model points measured "
                                 "unsupported failed failures interruptions waiting error",
                                 .fill_line = fill_task, .if_empty = "No tasks."};
    g_autofree char *submitted = cell_time(json_text_at(job, "submitted"));
    g_autofree char *duration = job_duration(job);
    g_autofree char *counts = job_counts(job);
    g_autofree char *tags = cell_plain(json_object_get(job, "tags"));
    if (format == FORMAT_TABLE) {
        say(stdout, "Job %" G_GINT64_FORMAT " (%s), submitted %s", json_integer_at(job, "id"),
            json_text_at(job, "name"), submitted);
        say(stdout, "%s after %s: %s", json_text_at(job, "state"), duration, counts);
        if (*tags)
            say(stdout, "Tags: %s", tags);
        putchar('\n');
    }
    if (format == FORMAT_JSON)
        print_json(job);
    else
        listing_print(&TASKS, format, json_object_get(job, "tasks"));
    if (format == FORMAT_TABLE) {
        job_print_reasons(stdout, json_object_get(job, "warnings"));
        job_print_reasons(stdout, json_object_get(job, "unmeasured"));
    }
}

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    g_autofree char *path = job_path(invocation->operands[0], "/tasks", error);
    g_autoptr(Client) client =
        path && format_read(invocation, &format, error) ? client_open(invocation, error) : NULL;
    g_autoptr(json_t) job = client ? client_get(client, path, NULL, error) : NULL;
    if (!job)
        return FALSE;
    print_job(job, format);
    return job_check_done(job, error);
}

const Command job_command = {
    .name = "job",
    .operands = "ID",
    .summary = "Show a job's tasks, why any waits, and why any point has no figure",
    .details = "Exits 0 only if the job is done, with no point failed or missing.",
    .example = "gpufarm job 1",
    .options = OPTION_GROUPS(FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
