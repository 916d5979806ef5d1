#include "analysis/questions/questions.h"
#include "cli/inquiry.h"
#include "cli/output/html.h"
#include "cli/output/losses.h"
#include "cli/output/notes.h"
#include "cli/output/ratio_notes.h"
#include "cli/output/ratio_table.h"
#include "cli/output/verdict.h"

#define PATH "/api/v1/compare"

static void print_lead(const json_t *reply)
{
    losses_print(reply, &TERMINAL);
}

static void print_table(const json_t *rows)
{
    ratios_print(rows, &TERMINAL);
}

static void print_brief_table(const json_t *rows)
{
    if (!ratios_are_withheld(rows))
        print_table(rows);
}

static void say_notes(const json_t *reply, gboolean withheld)
{
    g_autoptr(GPtrArray) notes = notes_new();
    ratios_add_notes(notes, reply, withheld);
    notes_say(notes);
}

static void print_notes(const json_t *reply, Format format)
{
    if (format == FORMAT_TABLE)
        say_notes(reply, FALSE);
}

static void print_brief_notes(const json_t *reply, Format format)
{
    if (format == FORMAT_TABLE)
        say_notes(reply, ratios_are_withheld(json_object_get(reply, "rows")));
}

static void print_markdown(const json_t *reply, gboolean withheld, const GPtrArray *notes)
{
    losses_print(reply, &MARKDOWN);
    if (!withheld) {
        ratios_print(json_object_get(reply, "rows"), &MARKDOWN);
        putchar('\n');
    }
    notes_print_markdown(notes);
}

/* It is read away from the terminal, so it holds what a table leaves to standard error. */
static gboolean write_document(const Invocation *invocation, gboolean html, GError **error)
{
    if (html && !html_check_available(error))
        return FALSE;
    g_autoptr(json_t) reply = inquire(invocation, PATH, error);
    if (!reply)
        return FALSE;
    gboolean withheld = !html && !option_given(invocation, "detail") &&
                        ratios_are_withheld(json_object_get(reply, "rows"));
    g_autoptr(GPtrArray) notes = notes_new();
    ratios_add_notes(notes, reply, withheld);
    verdict_add_notes(notes, reply);
    if (html)
        html_print(json_pack("{s:O, s:o}", "comparison", reply, "losses", losses_to_json(reply)),
                   notes);
    else
        print_markdown(reply, withheld, notes);
    fflush(stdout);
    listing_print_no_match(reply);
    return verdict_check_gate(json_object_get(reply, "gate"), error);
}

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    if (!format_read_up_to(invocation, FORMAT_HTML, &format, error))
        return FALSE;
    if (format >= FORMAT_MARKDOWN)
        return write_document(invocation, format == FORMAT_HTML, error);
    gboolean detail = option_given(invocation, "detail");
    VerdictView view = {
        PATH,
        {"benchmark version params metric unit model group value baseline_value ratio low high p "
         "verdict units paired devices runs baseline_devices baseline_runs missing_devices differs "
         "reason gate regressed_devices flags baseline_version instructions",
         detail ? print_table : print_brief_table, "No results."},
        detail ? print_notes : print_brief_notes,
        print_lead,
    };
    return verdict_fetch(&view, invocation, error);
}

const Command compare_command = {
    .name = "compare",
    .operands = "[FILE...]",
    .summary = "Set models, drivers, jobs or periods side by side",
    .details =
        "From each device's latest five runs, or all its runs in a period. By default it compares\n"
        "models. --by param:NAME compares a parameter's values, and tag:NAME and label:NAME\n"
        "likewise. --by time sets --since and --until against the baseline's period. A gate on\n"
        "jobs or tags needs --baseline.\n" FILES_HINT,
    .example = "gpufarm compare --by model --baseline '*H100*' --benchmark bandwidth.dram\n"
               "  gpufarm compare --by job --job 4 --job 7 --baseline 4 --fail-on-regression 3%\n"
               "  gpufarm compare --by tag:commit --tag commit=3f2a --tag commit=9c1e\n"
               "  gpufarm compare --baseline-since 30d --since 7d\n"
               "  gpufarm compare before.jsonl after.jsonl --by file --format html >compared.html",
    .options = OPTION_GROUPS(
        COMPARE_OPTIONS, DETAIL_OPTION, FILTER_OPTIONS,
        OPTIONS({"format", "FORMAT", "table (the default), csv, json, markdown or html"}),
        DIR_OPTION),
    .run = run,
};
