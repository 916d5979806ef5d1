#include "base/api_options.h"
#include "base/text.h"
#include "cli/action.h"
#include "cli/follow.h"
#include "cli/new_job.h"
#include "cli/output/cells.h"
#include "cli/output/job_status.h"
#include "cli/output/terminal.h"
#include "cli/spec_operand.h"
#include "spec/options.h"

enum { MOST_POINTS_SHOWN = 20 };

static void print_planned_experiment(const json_t *experiment, gint64 repeats)
{
    const char *benchmark = json_text_at(experiment, "benchmark");
    const json_t *points = json_object_get(experiment, "params"), *device;
    gint64 count = json_integer_at(experiment, "points");
    g_autofree char *times =
        repeats > 1 ? g_strdup_printf("%" G_GINT64_FORMAT " times ", repeats) : g_strdup("");
    say(stdout,
        "%s: %" G_GINT64_FORMAT " point%s, %son %" G_GINT64_FORMAT " of these devices:", benchmark,
        count, text_plural(count), times, json_integer_at(experiment, "tasks") / repeats);
    gsize i;
    json_array_foreach (json_object_get(experiment, "devices"), i, device) {
        const char *obstacle = json_text_at(device, "obstacle");
        say(stdout, obstacle ? "  %s  %s  %s  (%s)" : "  %s  %s  %s", json_text_at(device, "host"),
            json_text_at(device, "device"), json_text_at(device, "model"), obstacle);
    }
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
            print_planned_experiment(experiment, json_integer_at(plan, "repeats"));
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

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    g_autoptr(Client) client =
        format_read(invocation, &format, error) ? client_open(invocation, error) : NULL;
    g_autoptr(json_t) plan = client ? action_post_spec(client, invocation, JOBS_PATH, error) : NULL;
    if (!plan)
        return FALSE;
    if (!option_given(invocation, "dry-run"))
        return follow_plan(client, plan, option_given(invocation, "wait"), format, error);
    job_print_omissions(plan);
    print_plan(plan, format);
    return TRUE;
}

const Command submit_command = {
    .name = "submit",
    .operands = "SPEC",
    .summary = "Give the farm a job",
    .details = SPEC_OPERAND_HELP
    "\n\n"
    "If the farm's reply is lost, it asks again, which makes no second job. A script that\n"
    "may itself be run again gets the same with an --idempotency-key of its own.",
    .example = "gpufarm submit quick --wait\n"
               "  gpufarm submit bandwidth.dram --model '*H100*' --spread each --dry-run",
    .options =
        OPTION_GROUPS(OPTIONS(WAIT_OPTION), SUBMIT_OPTIONS, IDEMPOTENCY_OPTIONS, QUEUE_OPTIONS,
                      SPEC_OPTIONS, SELECTOR_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
