#include "analysis/select/rules.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/output/cells.h"
#include "cli/output/listing.h"
#include "cli/output/plot.h"
#include "cli/output/rows.h"

enum { MOST_PLOTS = 4, LATEST_LISTED = 10 };

/* A history is an array of the rows of one series on one device, oldest first. */
static const json_t *latest_of(const GPtrArray *history)
{
    return history->pdata[history->len - 1];
}

static gboolean is_left_out(const json_t *row)
{
    g_autofree char *flags = cell_plain(json_object_get(row, "flags"));
    return left_out_cause(flags_parse(flags), TRUE) != COUNTS;
}

static PlotPoint *points_of(const GPtrArray *history)
{
    PlotPoint *points = g_new(PlotPoint, history->len);
    for (guint i = 0; i < history->len; i++) {
        const json_t *row = history->pdata[i];
        points[i] = (PlotPoint){
            json_text_at(row, "time"), json_number_at(row, "value"), is_left_out(row),
            json_text_at(row, "previous_driver") || json_text_at(row, "previous_version")};
    }
    return points;
}

static gboolean crosses_versions(const GPtrArray *history)
{
    for (guint i = 0; i < history->len; i++)
        if (json_text_at(history->pdata[i], "previous_version"))
            return TRUE;
    return FALSE;
}

static void print_heading(const GPtrArray *history)
{
    const json_t *row = latest_of(history);
    g_autofree char *params = row_params(row);
    g_autofree char *host = row_place(row);
    say(stdout, "%s (%sversion %s)%s%s: %s, in %s", json_text_at(row, "benchmark"),
        crosses_versions(history) ? "up to " : "", json_text_at(row, "version"), *params ? " " : "",
        params, json_text_at(row, "metric"), json_text_at(row, "unit"));
    say(stdout, "on %s (%s%s%s)", json_text_at(row, "model"), host ? host : "", host ? ", " : "",
        json_text_at(row, "device"));
}

static void print_legend(const GPtrArray *history)
{
    gint64 left_out = 0;
    for (guint i = 0; i < history->len; i++) {
        const json_t *row = history->pdata[i];
        g_autofree char *time = cell_time(json_text_at(row, "time"));
        if (json_text_at(row, "previous_driver"))
            say(stdout, "  ^ %s: driver %s to %s", time, json_text_at(row, "previous_driver"),
                json_text_at(row, "driver"));
        g_autofree char *tags = cell_plain(json_object_get(row, "tags"));
        if (json_text_at(row, "previous_version"))
            say(stdout, "  ^ %s: version %s to %s%s%s", time, json_text_at(row, "previous_version"),
                json_text_at(row, "version"), *tags ? ", with " : "", tags);
        left_out += is_left_out(row);
    }
    if (left_out)
        say(stdout, "  x %" G_GINT64_FORMAT " figure%s excluded or with a tenant, not to scale",
            left_out, text_plural(left_out));
}

static void print_latest(const GPtrArray *history)
{
    gsize count = history->len;
    g_autoptr(Table) table = table_new();
    for (gsize i = count - MIN(count, LATEST_LISTED); i < count; i++) {
        const json_t *row = history->pdata[i];
        Line *line = table_add_line(table);
        line_copy(line, row, KEYS("id"));
        line_set(line, "time", cell_time(json_text_at(row, "time")));
        line_set(line, "value", figure_format(json_number_at(row, "value")));
        if (crosses_versions(history))
            line_copy(line, row, KEYS("version"));
        line_copy(line, row, KEYS("job", "tags", "driver", "flags"));
    }
    table_print(table);
    if (count > LATEST_LISTED)
        say(stdout, "These are the latest %d of %zu; --format csv lists all.", LATEST_LISTED,
            count);
}

static void print_in_full(const GPtrArray *history)
{
    print_heading(history);
    putchar('\n');
    if (history->len > 1) {
        g_autofree PlotPoint *points = points_of(history);
        plot_print(points, history->len);
        print_legend(history);
        putchar('\n');
    }
    print_latest(history);
}

static char *list_new_drivers(const GPtrArray *history)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < history->len; i++) {
        const char *driver = json_text_at(history->pdata[i], "driver");
        if (driver && json_text_at(history->pdata[i], "previous_driver"))
            g_string_append_printf(text, "%s%s", text->len ? " " : "", driver);
    }
    return g_string_free(text, FALSE);
}

static void summarise(Line *line, const GPtrArray *history)
{
    const json_t *latest = latest_of(history);
    g_autofree PlotPoint *points = points_of(history);
    line_copy(line, latest, KEYS("benchmark", "version"));
    line_set(line, "params", row_params(latest));
    line_copy(line, latest, KEYS("metric", "host"));
    line_set(line, "GPU", cell_plain(json_object_get(latest, "index")));
    line_set(line, "device", cell_device(json_text_at(latest, "device")));
    line_set(line, "figures", g_strdup_printf("%u", history->len));
    line_set(line, "history", plot_sparkline(points, history->len));
    line_set(line, "latest", figure_format(json_number_at(latest, "value")));
    line_copy(line, latest, KEYS("unit", "flags"));
    line_set(line, "new drivers", list_new_drivers(history));
}

static void print_summaries(const GPtrArray *histories)
{
    g_autoptr(Table) table = table_new();
    for (guint h = 0; h < histories->len; h++)
        summarise(table_add_line(table), histories->pdata[h]);
    table_print(table);
    fflush(stdout);
    say(stderr,
        "%u histories match. Narrow them to %d with --benchmark, --metric, --param or "
        "--device for plots.",
        histories->len, MOST_PLOTS);
}

/* The rows of one history follow each other. */
static GPtrArray *split_histories(const json_t *rows)
{
    GPtrArray *histories = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree char *last_key = NULL;
    json_t *row;
    gsize i;
    json_array_foreach (rows, i, row) {
        char *key = row_key(row, KEYS("benchmark", "version", "params", "metric", "device"));
        if (g_strcmp0(key, last_key) != 0 && !json_text_at(row, "previous_version"))
            g_ptr_array_add(histories, g_ptr_array_new());
        g_ptr_array_add(histories->pdata[histories->len - 1], row);
        g_free(last_key);
        last_key = key;
    }
    return histories;
}

static void print_table(const json_t *rows)
{
    g_autoptr(GPtrArray) histories = split_histories(rows);
    if (histories->len > MOST_PLOTS) {
        print_summaries(histories);
        return;
    }
    for (guint h = 0; h < histories->len; h++) {
        if (h > 0)
            putchar('\n');
        print_in_full(histories->pdata[h]);
    }
}

static gboolean run(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {
        "id time job run host device model arch driver toolkit benchmark version params metric "
        "unit better value low high flags previous_driver tags labels previous_version",
        print_table, "No results. If you gave filters: " PATTERN_HINT "."};
    return listing_fetch(&LAYOUT, invocation, "/api/v1/history", error);
}

const Command history_command = {
    .name = "history",
    .operands = "[FILE...]",
    .summary = "Plot a series over time",
    .details =
        "Each series has a history of its own on each device; none are pooled. Up to four get\n"
        "a plot each, with ^ where the driver or a kernel's source changed. More get a line "
        "each.\n" FILES_HINT,
    .example = "gpufarm history --benchmark latency.global --metric cycles \\\n"
               "      --param footprint=8MiB --host node7 --since 90d",
    .options = OPTION_GROUPS(FILTER_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
