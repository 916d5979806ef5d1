#include "cli/output/ratio_table.h"

#include "analysis/role.h"
#include "base/text.h"
#include "base/text_set.h"
#include "cli/output/cells.h"
#include "cli/output/pivot.h"
#include "cli/output/ratio_words.h"
#include "cli/output/verdict.h"

enum { MOST_COLUMNS = 5, FEW_RATIOS = 16 };

typedef struct {
    GHashTable *with_own_baseline;
    gboolean by_version; /* then versions are the columns, and do not divide the sections */
    GHashTable *crossed; /* the kernels that are set against another of their versions */
    const char *gap;
} View;

static char *heading(const json_t *row, gconstpointer data)
{
    const View *view = data;
    const char *metric = json_text_at(row, "metric"), *unit = json_text_at(row, "unit");
    GString *text = g_string_new(json_text_at(row, "benchmark"));
    const char *version = json_text_at(row, "version");
    if (version && !view->by_version && !g_hash_table_contains(view->crossed, text->str))
        g_string_append_printf(text, " (version %s)", version);
    if (json_text_at(row, "model"))
        g_string_append_printf(text, " on %s", json_text_at(row, "model"));
    g_string_append_printf(text, ": %s", metric);
    if (!g_str_equal(metric, unit))
        g_string_append_printf(text, ", in %s", unit);
    return g_string_free(text, FALSE);
}

static char *figure_cell(const json_t *row, const char *key)
{
    double value = json_number_at(row, key);
    return g_str_equal(json_text_at(row, "unit"), "B") ? cell_bytes(value) : cell_figure(value);
}

static char *group_cell(const View *view, const json_t *row)
{
    const char *verdict = json_text_at(row, "verdict");
    if (!row_has_number(row, "value"))
        return g_strdup(verdict);
    g_autofree char *value = figure_cell(row, "value");
    if (!row_has_number(row, "baseline_value"))
        return g_steal_pointer(&value);
    GString *text = g_string_new(value);
    g_autofree char *own_baseline = figure_cell(row, "baseline_value");
    if (g_hash_table_contains(view->with_own_baseline, row))
        g_string_append_printf(text, " against %s", own_baseline);
    g_autofree char *words = ratio_in_words(row);
    g_string_append_printf(text, "%s%s", view->gap, words);
    return g_string_free(text, FALSE);
}

static int severity(const char *gate)
{
    static const char *const STATES[] = {"inconclusive", "suspect", "missing", "regression", NULL};
    return gate ? text_lookup("state", gate, STATES, NULL) : -1;
}

static void add_cells(Line *line, const json_t *row, gconstpointer view)
{
    line_set(line, json_text_at(row, "group"), group_cell(view, row));
    const char *gate = json_text_at(row, "gate");
    if (severity(gate) > severity(line_get(line, "gate")))
        line_set(line, "gate", g_strdup(gate));
}

/* For more groups than fit side by side. */
static void print_lines(const View *view, const GPtrArray *rows, const Medium *medium)
{
    g_autoptr(Table) table = table_new();
    for (guint i = 0; i < rows->len; i++) {
        const json_t *row = rows->pdata[i];
        Line *line = table_add_line(table);
        verdict_set_series(line, row);
        if (!view->by_version)
            line_copy(line, row, KEYS("version"));
        line_copy(line, row, KEYS("model", "group", "unit"));
        line_set(line, "value", group_cell(view, row));
        line_copy(line, row, KEYS("gate", "flags"));
    }
    medium->table(table);
}

GHashTable *ratios_with_own_baseline(const GPtrArray *rows)
{
    GHashTable *set = g_hash_table_new(NULL, NULL);
    gint64 baseline_devices = 0;
    for (guint i = 0; i < rows->len; i++) {
        json_t *row = rows->pdata[i];
        if (row_text_is(row, "verdict", "baseline"))
            baseline_devices = json_integer_at(row, "devices");
        if (row_has_number(row, "baseline_value") &&
            json_integer_at(row, "baseline_devices") < baseline_devices)
            g_hash_table_add(set, row);
    }
    return set;
}

static gboolean groups_are_versions(const GPtrArray *rows)
{
    for (guint i = 0; i < rows->len; i++)
        if (!row_text_is(rows->pdata[i], "group", json_text_at(rows->pdata[i], "version")))
            return FALSE;
    return TRUE;
}

static GHashTable *find_crossed_kernels(const GPtrArray *rows)
{
    GHashTable *kernels = text_set_new();
    for (guint i = 0; i < rows->len; i++) {
        const json_t *row = rows->pdata[i];
        if (!row_text_is(row, "version", json_text_at(row, "baseline_version")))
            g_hash_table_add(kernels, (gpointer)json_text_at(row, "benchmark"));
    }
    return kernels;
}

static gboolean are_gated(const json_t *rows)
{
    const json_t *row;
    gsize i;
    json_array_foreach (rows, i, row)
        if (json_text_at(row, "gate"))
            return TRUE;
    return FALSE;
}

static char *series_key(const json_t *row)
{
    return row_key(row, KEYS("benchmark", "params", "metric", "model"));
}

/* The series that stop a gate from passing or, if none does, those that would under --strict. */
static GPtrArray *blocking_rows(const json_t *rows)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *kept = g_ptr_array_new();
    json_t *row;
    int least = severity("inconclusive");
    gsize i;
    json_array_foreach (rows, i, row)
        if (severity(json_text_at(row, "gate")) >= severity("suspect"))
            least = severity("suspect");
    json_array_foreach (rows, i, row)
        if (severity(json_text_at(row, "gate")) >= least)
            g_hash_table_add(wanted, series_key(row));
    json_array_foreach (rows, i, row) {
        g_autofree char *key = series_key(row);
        if (g_hash_table_contains(wanted, key))
            g_ptr_array_add(kept, row);
    }
    return kept;
}

/* Each sweep gives the report's figures a version of its own, which as a parameter gets a line and
 * not a table. Returns the changed copies that are now among `rows`. */
static json_t *move_sweeps_to_params(GPtrArray *rows)
{
    json_t *copies = json_array();
    for (guint i = 0; i < rows->len; i++) {
        if (!is_derived(json_text_at(rows->pdata[i], "benchmark")))
            continue;
        json_t *row = rows->pdata[i] = json_deep_copy(rows->pdata[i]);
        json_put_text(json_object_get(row, "params"), "version", json_text_at(row, "version"));
        json_object_del(row, "version");
        json_object_del(row, "baseline_version");
        json_array_append_new(copies, row);
    }
    return copies;
}

void ratios_print(const json_t *rows, const Medium *medium)
{
    g_autoptr(GPtrArray) shown = json_array_size(rows) > MANY_RATIOS && are_gated(rows)
                                     ? blocking_rows(rows)
                                     : rows_list(rows);
    g_autoptr(GHashTable) groups = text_set_new();
    for (gsize i = 0; i < json_array_size(rows); i++)
        g_hash_table_add(groups, (gpointer)json_text_at(json_array_get(rows, i), "group"));
    gboolean fit = g_hash_table_size(groups) <= MOST_COLUMNS,
             by_version = groups_are_versions(shown);
    g_autoptr(json_t) copies G_GNUC_UNUSED =
        fit && !by_version ? move_sweeps_to_params(shown) : NULL;

    g_autoptr(GHashTable) with_own_baseline = ratios_with_own_baseline(shown);
    g_autoptr(GHashTable) crossed = find_crossed_kernels(shown);
    View view = {with_own_baseline, by_version, crossed, medium->gap};
    const char *const *section_keys =
        view.by_version ? KEYS("benchmark", "model", "metric")
                        : KEYS("benchmark", "baseline_version", "model", "metric");
    if (!fit)
        print_lines(&view, shown, medium);
    else
        pivot_print(&(Pivot){section_keys, heading, add_cells, &view}, shown, medium);
}

gboolean ratios_are_withheld(const json_t *rows)
{
    return json_array_size(rows) > FEW_RATIOS && are_gated(rows);
}
