#include "cli/output/figures.h"

#include "base/units.h"
#include "cli/output/cells.h"
#include "cli/output/pivot.h"
#include "cli/output/rows.h"

#include <math.h>

static char *heading(const json_t *row, gconstpointer data G_GNUC_UNUSED)
{
    g_autofree char *time = cell_time(json_text_at(row, "time"));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s on %s (", json_text_at(row, "benchmark"), json_text_at(row, "model"));
    g_autofree char *place = row_place(row);
    if (place)
        g_string_append_printf(text, "%s, ", place);
    g_string_append_printf(text, "%.12s), ", json_text_at(row, "device"));
    if (json_integer_at(row, "job"))
        g_string_append_printf(text, "job %" G_GINT64_FORMAT ", ", json_integer_at(row, "job"));
    return g_string_free(g_string_append(text, time), FALSE);
}

static void add_cells(Line *line, const json_t *row, gconstpointer data G_GNUC_UNUSED)
{
    const char *metric = json_text_at(row, "metric"), *unit = json_text_at(row, "unit");
    double value = json_number_at(row, "value");
    double half_width = (json_number_at(row, "high") - json_number_at(row, "low")) / 2;
    g_autofree char *title =
        g_str_equal(metric, unit) ? g_strdup(unit) : g_strdup_printf("%s (%s)", metric, unit);
    g_autofree char *figure = figure_format(value);
    g_autofree char *percent = fixed_format(100 * half_width / fabs(value), 1);
    if (row_has_number(row, "low") && value != 0)
        line_set(line, title, g_strdup_printf("%s ±%4s%%", figure, percent));
    else
        line_set(line, title, cell_figure(value));
}

static void print_table(const json_t *rows)
{
    g_autoptr(GPtrArray) list = rows_list(rows);
    pivot_print(&(Pivot){KEYS("run", "benchmark", "version"), heading, add_cells}, list, &TERMINAL);
}

const Layout FIGURES_LAYOUT = {
    "id time job run host device model arch driver toolkit benchmark version params metric unit "
    "value low high flags tags labels",
    print_table,
    "No results.",
};
