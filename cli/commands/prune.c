#include "base/api_options.h"
#include "base/error.h"
#include "cli/client.h"
#include "cli/output/listing.h"
#include "cli/output/terminal.h"

static void print_samples(const json_t *rows)
{
    const json_t *row = json_array_get(rows, 0);
    say(stdout, "%s %" G_GINT64_FORMAT " samples of %" G_GINT64_FORMAT " figures.",
        json_true_at(row, "dry_run") ? "Would drop" : "Dropped", json_integer_at(row, "samples"),
        json_integer_at(row, "figures"));
}

static void print_months(const json_t *rows)
{
    const json_t *row = json_array_get(rows, 0);
    say(stdout,
        "%s %" G_GINT64_FORMAT " months: %" G_GINT64_FORMAT " runs, %" G_GINT64_FORMAT
        " figures and %" G_GINT64_FORMAT " samples.",
        json_true_at(row, "dry_run") ? "Would drop" : "Dropped", json_integer_at(row, "months"),
        json_integer_at(row, "runs"), json_integer_at(row, "figures"),
        json_integer_at(row, "samples"));
}

static gboolean drop_months(Client *client, const Invocation *invocation, Format format,
                            GError **error)
{
    static const Layout LAYOUT = {"months runs figures samples dry_run", print_months};
    json_t *counts = client_post(client, "/api/v1/prune", invocation->forwarded, NULL, error);
    if (!counts)
        return FALSE;
    json_object_del(counts, "next");
    json_put(counts, "dry_run", json_boolean(option_given(invocation, "dry-run")));
    g_autoptr(json_t) rows = json_pack("[o]", counts);
    listing_print(&LAYOUT, format, rows);
    return TRUE;
}

static gboolean drop_samples(Client *client, const Invocation *invocation, Format format,
                             GError **error)
{
    static const Layout LAYOUT = {"figures samples dry_run", print_samples};
    gboolean dry_run = option_given(invocation, "dry-run");
    g_autoptr(Arguments) query = arguments_copy(invocation->forwarded);
    json_int_t figures = 0, samples = 0;
    gint64 after = 0;
    do {
        arguments_set_integer(query, "after", after);
        g_autoptr(json_t) batch = client_post(client, "/api/v1/prune", query, NULL, error);
        if (!batch)
            return figures && fail_in(error, "stopped after %lld figures", figures);
        figures += json_integer_at(batch, "figures");
        samples += json_integer_at(batch, "samples");
        after = json_integer_at(batch, "next");
    } while (after);
    g_autoptr(json_t) rows =
        json_pack("[{s:I, s:I, s:b}]", "figures", figures, "samples", samples, "dry_run", dry_run);
    listing_print(&LAYOUT, format, rows);
    return TRUE;
}

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    g_autoptr(Client) client =
        format_read(invocation, &format, error) ? client_open(invocation, error) : NULL;
    if (!client)
        return FALSE;
    return option_given(invocation, "whole-months")
               ? drop_months(client, invocation, format, error)
               : drop_samples(client, invocation, format, error);
}

const Command prune_command = {
    .name = "prune",
    .summary = "Drop the raw samples of old results, or whole months",
    .details =
        "It needs --until. Values, intervals, telemetry and provenance stay, unless\n"
        "--whole-months is given. Nothing can be undone, so export first what may be wanted.",
    .example = "gpufarm prune --until 90d --dry-run",
    .options = OPTION_GROUPS(PRUNE_OPTIONS, FILTER_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
