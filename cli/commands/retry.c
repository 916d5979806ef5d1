#include "base/api_options.h"
#include "base/text.h"
#include "cli/action.h"
#include "cli/follow.h"
#include "cli/new_job.h"
#include "cli/output/terminal.h"

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    g_autofree char *path = job_path(invocation->operands[0], "/retry", error);
    g_autoptr(Client) client =
        path && format_read(invocation, &format, error) ? client_open(invocation, error) : NULL;
    if (!client)
        return FALSE;
    gboolean makes_job = !option_given(invocation, "failed");
    g_autoptr(json_t) reply =
        (makes_job ? post_new_job : client_post)(client, path, invocation->forwarded, NULL, error);
    if (!reply)
        return FALSE;
    gboolean wait = option_given(invocation, "wait");
    if (makes_job)
        return follow_plan(client, reply, wait, format, error);
    gint64 id = json_integer_at(reply, "id"), tasks = json_integer_at(reply, "tasks");
    FILE *stream = format == FORMAT_TABLE ? stdout : stderr;
    if (tasks > 0)
        say(stream, "Queued %" G_GINT64_FORMAT " task%s of job %" G_GINT64_FORMAT " again.", tasks,
            text_plural(tasks), id);
    else
        say(stream,
            "Job %" G_GINT64_FORMAT " has no failed or cancelled task. Without --failed, "
            "it runs anew on the devices that match by now.",
            id);
    return follow_job(client, id, wait, format, error);
}

const Command retry_command = {
    .name = "retry",
    .operands = "ID",
    .summary = "Run a job again, or only what it lacks",
    .details =
        "With --failed, the job's failed and cancelled tasks go back to the queue and measure\n"
        "the points that they lack. Without it, the job's spec is submitted as a new job.",
    .example = "gpufarm retry 7 --failed --wait",
    .options = OPTION_GROUPS(RETRY_OPTIONS, IDEMPOTENCY_OPTIONS, OPTIONS(WAIT_OPTION),
                             FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
