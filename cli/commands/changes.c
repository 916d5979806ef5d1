#include "analysis/questions/questions.h"
#include "cli/output/cells.h"
#include "cli/output/change_lines.h"
#include "cli/output/verdict.h"

static void fill_line(Line *line, const json_t *row)
{
    line_copy(line, row, KEYS("finding"));
    line_set(line, "card", verdict_card(row));
    line_set(line, "time", cell_time(json_text_at(row, "time")));
    line_copy(line, row, KEYS("kind"));
    line_set(line, "change", verdict_size(row));
    verdict_set_series(line, row);
    line_set(line, "before", cell_figure(json_number_at(row, "before")));
    line_set(line, "after", cell_figure(json_number_at(row, "after")));
    line_set(line, "latest", verdict_figure(row, "latest"));
    line_set(line, "healed", cell_time(json_text_at(row, "healed_time")));
    line_copy(line, row, KEYS("cause", "flags"));
}

static void print_notes(const json_t *reply, Format format)
{
    if (format == FORMAT_TABLE)
        say(stderr, "Searched %" G_GINT64_FORMAT " series.", json_integer_at(reply, "series"));
    if (json_integer_at(reply, "too_short"))
        say(stderr,
            "Too short to show a step or a drift, with fewer than %" G_GINT64_FORMAT
            " results: %" G_GINT64_FORMAT " series.",
            json_integer_at(reply, "needed"), json_integer_at(reply, "too_short"));
}

static gboolean run(const Invocation *invocation, GError **error)
{
    if (option_given(invocation, "detail"))
        arguments_set(invocation->forwarded, "each", "true");
    gboolean each = argument_text(invocation->forwarded, "each") != NULL;
    VerdictView view = {
        "/api/v1/changes",
        {"finding time device host model benchmark version params metric unit before after ratio p "
         "verdict cause devices steps worse flags kind until latest results healed healed_time "
         "suspect began index pci serial",
         change_lines_print, "No changes.", each ? fill_line : NULL},
        print_notes,
        .judged_key = "series",
    };
    return verdict_fetch(&view, invocation, error);
}

const Command changes_command = {
    .name = "changes",
    .operands = "[FILE...]",
    .summary = "Find steps, drifts and fresh drops in devices' histories",
    .details =
        "Whatever moved together on a card is one finding, and so is what a new driver did to\n"
        "many. A loss that has healed trips --fail-on-any, but not --fail-on-worse.\n" FILES_HINT,
    .example = "gpufarm changes --since 90d\n"
               "  gpufarm changes --since 30d --min-size 3% --fail-on-worse",
    .options =
        OPTION_GROUPS(CHANGES_OPTIONS, DETAIL_OPTION, FILTER_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
