#include "cli/output/runs.h"
#include "base/api_options.h"
#include "cli/output/listing.h"

enum { USUAL_ROWS = 50 };

static gboolean run(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {
        "run time job host device model arch driver toolkit benchmarks results recorded excluded "
        "tags labels",
        .fill_line = run_fill_line, .if_empty = "No runs. If you gave filters: " PATTERN_HINT "."};
    Format format;
    if (!format_read(invocation, &format, error))
        return FALSE;
    return listing_fetch_pages(&LAYOUT, invocation, "/api/v1/runs",
                               format == FORMAT_TABLE ? USUAL_ROWS : G_MAXINT64, error);
}

const Command runs_command = {
    .name = "runs",
    .summary = "List runs, the latest first, and why any is excluded",
    .details = "A run is one runner process, or one device's part of an imported file.",
    .example = "gpufarm runs --job 7\n"
               "  gpufarm runs --excluded",
    .options = OPTION_GROUPS(RUN_LIST_OPTIONS,
                             OPTIONS({"limit", "COUNT", "Stop after this many (50 in a table)"}),
                             FILTER_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
