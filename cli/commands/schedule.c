#include "base/api_options.h"
#include "base/units.h"
#include "cli/action.h"
#include "cli/output/cells.h"
#include "cli/output/listing.h"
#include "cli/output/rows.h"
#include "cli/spec_operand.h"
#include "spec/options.h"

static const Collection SCHEDULES = {"/api/v1/schedules", "schedule", "name"};

static void fill_line(Line *line, const json_t *schedule)
{
    line_copy(line, schedule, KEYS("id", "name", "spec", "owner"));
    line_set(line, "every", duration_format(json_integer_at(schedule, "every_s")));
    line_set(line, "next", cell_time(json_text_at(schedule, "next")));
    line_copy(line, schedule, KEYS("last_job", "last_state", "skipped", "note"));
}

static gboolean list(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {
        "id name spec options owner every_s next last_job last_state skipped note",
        .fill_line = fill_line, .if_empty = "No schedules. `gpufarm schedule add` makes one."};
    return listing_fetch(&LAYOUT, invocation, SCHEDULES.path, error);
}

static gboolean add(const Invocation *invocation, GError **error)
{
    g_autoptr(Client) client = client_open(invocation, error);
    g_autoptr(json_t) added =
        client ? action_post_spec(client, invocation, SCHEDULES.path, error) : NULL;
    g_autofree char *next = cell_time(json_text_at(added, "next"));
    if (added)
        say(stdout, "Scheduled %s; its first job is due at %s.", json_text_at(added, "name"), next);
    return added != NULL;
}

static gboolean remove_one(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) removed = action_on_row(invocation, &SCHEDULES, "remove", error);
    if (removed)
        say(stdout, "Removed the schedule %s. Its jobs stay.", json_text_at(removed, "name"));
    return removed != NULL;
}

const Command schedule_list_command = {
    .name = "schedule list",
    .summary = "List recurring jobs",
    .details = "See also `schedule add` and `schedule remove`.",
    .example = "gpufarm schedule list",
    .options = OPTION_GROUPS(FORMAT_OPTION, DIR_OPTION),
    .run = list,
};

const Command schedule_add_command = {
    .name = "schedule add",
    .operands = "SPEC",
    .summary = "Submit a job again and again",
    .details = "A turn is skipped while the job of the last one has not ended.\n" SPEC_OPERAND_HELP,
    .example = "gpufarm schedule add quick --name nightly --every 1d --start 02:00 --spread each",
    .options =
        OPTION_GROUPS(SCHEDULE_OPTIONS, QUEUE_OPTIONS, SPEC_OPTIONS, SELECTOR_OPTIONS, DIR_OPTION),
    .run = add,
};

const Command schedule_remove_command = {
    .name = "schedule remove",
    .operands = "NAME",
    .summary = "End a schedule",
    .example = "gpufarm schedule remove nightly",
    .options = OPTION_GROUPS(DIR_OPTION),
    .run = remove_one,
};
