#include "cli/output/listing.h"
#include "cli/output/pivot.h"
#include "cli/output/table.h"
#include "common/units.h"

static char *heading(const json_t *row)
{
    const char *metric = json_text_at(row, "metric"), *unit = json_text_at(row, "unit");
    const char *benchmark = json_text_at(row, "benchmark"), *version = json_text_at(row, "version");
    if (g_str_equal(metric, unit))
        return g_strdup_printf("%s (version %s): %s", benchmark, version, unit);
    return g_strdup_printf("%s (version %s): %s, in %s", benchmark, version, metric, unit);
}

static void add_cells(json_t *line, const json_t *row)
{
    const char *verdict = json_text_at(row, "verdict");
    g_autofree char *value = figure_format(json_number_at(row, "value"));
    gboolean compared =
        json_is_number(json_object_get(row, "ratio")) && !g_str_equal(verdict, "baseline");
    table_set(line, json_text_at(row, "group"),
              compared ? g_strdup_printf("%s  %5.2fx %-6s", value, json_number_at(row, "ratio"),
                                         g_str_equal(verdict, "inconclusive") ? "?" : verdict)
                       : g_strdup(value));
}

static void print_table(const json_t *rows)
{
    static const char *const SECTION_KEYS[] = {"benchmark", "version", "metric", NULL};
    pivot_print(&(Pivot){SECTION_KEYS, heading, add_cells}, rows);
    const char *baseline = NULL;
    gboolean compared = FALSE, doubtful = FALSE;
    const json_t *row;
    gsize i;
    json_array_foreach (rows, i, row) {
        const char *verdict = json_text_at(row, "verdict");
        if (g_str_equal(verdict, "baseline"))
            baseline = json_text_at(row, "group");
        else
            compared |= !g_str_equal(verdict, "unmatched");
        doubtful |= g_str_equal(verdict, "inconclusive");
    }
    fflush(stdout);
    if (compared)
        say(stderr, "Ratios are over %s.%s", baseline,
            doubtful ? " A ? marks one that the runs at hand cannot settle." : "");
    else
        say(stderr, "No two models have figures for the same point, so there are no ratios.");
}

static gboolean run(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {"benchmark version params metric unit group value ratio low high "
                                  "verdict devices runs flags",
                                  print_table,
                                  "No results. If you gave filters: " PATTERN_HINT "."};
    return listing_fetch(&LAYOUT, invocation, "/api/v1/compare", error);
}

const Command compare_command = {
    .name = "compare",
    .summary = "Set models side by side",
    .details = "Uses each device's latest five runs, or with --since or --until all in that time.",
    .example = "gpufarm compare --by model --baseline '*H100*' --benchmark bandwidth.dram",
    .options = OPTION_GROUPS(
        OPTIONS({"by", "GROUPING", "What to set side by side: model", FORWARDED},
                {"baseline", "PATTERN", "The group that ratios are taken over", FORWARDED}),
        FILTER_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
