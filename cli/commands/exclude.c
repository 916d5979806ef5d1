/* `exclude`, and `restore`, which undoes it. */
#include "base/api_options.h"
#include "base/text.h"
#include "cli/client.h"
#include "cli/output/listing.h"
#include "cli/output/runs.h"
#include "cli/output/terminal.h"

static void summarise(const json_t *rows, const char *state)
{
    gint64 changed = 0, count = (gint64)json_array_size(rows);
    for (gint64 i = 0; i < count; i++)
        changed += json_true_at(json_array_get(rows, i), "changed");
    g_autofree char *rest =
        g_strdup_printf("; %" G_GINT64_FORMAT " needed no change", count - changed);
    say(stderr, "%" G_GINT64_FORMAT " run%s %s%s.", changed, text_plural(changed), state,
        changed < count ? rest : "");
}

static gboolean mark(const Invocation *invocation, const char *path, const char *state,
                     GError **error)
{
    static const Layout LAYOUT = {"run time job host device model figures excluded changed",
                                  .fill_line = run_fill_line};
    g_autoptr(Arguments) query = forwarded_with_operands(invocation, "run");
    Format format;
    g_autoptr(Client) client =
        format_read(invocation, &format, error) ? client_open(invocation, error) : NULL;
    g_autoptr(json_t) reply = client ? client_post(client, path, query, NULL, error) : NULL;
    if (!reply)
        return FALSE;
    listing_print(&LAYOUT, format, json_object_get(reply, "rows"));
    summarise(json_object_get(reply, "rows"), state);
    return TRUE;
}

static gboolean exclude(const Invocation *invocation, GError **error)
{
    return mark(invocation, "/api/v1/runs/exclude", "excluded", error);
}

static gboolean restore(const Invocation *invocation, GError **error)
{
    return mark(invocation, "/api/v1/runs/restore", "restored", error);
}

const Command exclude_command = {
    .name = "exclude",
    .operands = "[RUN...]",
    .summary = "Take runs out of verdicts, with a reason",
    .details =
        "Their figures stay, flagged `excluded`. RUN is a UUID from `gpufarm runs`, or its first\n"
        "8 characters.",
    .example = "gpufarm exclude 3f2a9c1e --reason 'the fan had failed'\n"
               "  gpufarm exclude --job 7 --host node3 --reason 'ran during the firmware update'",
    .options = OPTION_GROUPS(EXCLUDE_OPTIONS, RUN_CHOICE_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = exclude,
};

const Command restore_command = {
    .name = "restore",
    .operands = "[RUN...]",
    .summary = "Put excluded runs back into verdicts",
    .details = "`gpufarm runs --excluded` lists them. For a backup, see `gpufarm recover`.",
    .example = "gpufarm restore 3f2a9c1e",
    .options = OPTION_GROUPS(RUN_CHOICE_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = restore,
};
