#include "cli/output/gate_table.h"

#include "cli/output/cells.h"
#include "cli/output/notes.h"
#include "cli/output/rows.h"
#include "cli/output/verdict.h"

#include <string.h>

/* A comment on a pull request may have 65,536 characters. */
enum { MOST_LINES = 50, MOST_REMARKS = 10 };

/* "n=4096 block=128->256" */
static char *describe_params(const json_t *row)
{
    const char *benchmark = json_text_at(row, "benchmark");
    json_t *params = json_object_get(row, "params"), *old = json_object_get(row, "baseline_params");
    g_autoptr(json_t) both = json_copy(params);
    json_object_update_missing(both, old);
    g_autoptr(GPtrArray) names = cell_param_names(benchmark, both);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const json_t *from = json_object_get(old, name), *to = json_object_get(both, name);
        g_autofree char *before = from ? cell_param(benchmark, name, from) : NULL;
        g_autofree char *now = cell_param(benchmark, name, to);
        g_string_append_printf(text, "%s%s=", i ? " " : "", name);
        if (before && !g_str_equal(before, now))
            g_string_append_printf(text, "%s->", before);
        g_string_append(text, now);
    }
    return g_string_free(text, FALSE);
}

static char *describe_change(const json_t *row)
{
    g_autofree char *change = cell_change(json_number_at(row, "ratio"));
    if (!row_has_number(row, "low"))
        return g_steal_pointer(&change);
    g_autofree char *low = cell_change(json_number_at(row, "low"));
    g_autofree char *high = cell_change(json_number_at(row, "high"));
    return g_strdup_printf("%s (%s to %s)", change, low, high);
}

static char *figure_or_nothing(const json_t *row, const char *key)
{
    return row_has_number(row, key) ? verdict_figure(row, key) : g_strdup("");
}

static const char *short_name(const json_t *row)
{
    const char *benchmark = json_text_at(row, "benchmark");
    return benchmark + (g_str_has_prefix(benchmark, "kernel.") ? strlen("kernel.") : 0);
}

static void add_line(Table *table, const json_t *row)
{
    Line *line = table_add_line(table);
    line_set(line, "name", g_strdup(short_name(row)));
    line_set(line, "params", describe_params(row));
    line_copy(line, row, KEYS("model", "metric"));
    line_set(line, "base", figure_or_nothing(row, "baseline_value"));
    line_set(line, "candidate", figure_or_nothing(row, "value"));
    line_set(line, "change", row_has_number(row, "ratio") ? describe_change(row) : g_strdup(""));
    line_copy(line, row, KEYS("output", "gate", "flags"));
}

static gboolean holds_gate(const json_t *row)
{
    return g_strv_contains(KEYS("wrong", "regression", "missing", "suspect"),
                           json_text_at(row, "gate"));
}

/* The rows that keep the gate from passing come first, since only MOST_LINES are shown. */
static GPtrArray *choose_rows(const json_t *rows)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (int holding = TRUE; holding >= FALSE; holding--)
        for (gsize i = 0; i < json_array_size(rows) && chosen->len < MOST_LINES; i++)
            if (holds_gate(json_array_get(rows, i)) == holding)
                g_ptr_array_add(chosen, json_array_get(rows, i));
    return chosen;
}

/* Each text once, under the name of the first point that has it. */
static void add_remarks(GPtrArray *notes, const GPtrArray *rows, const char *key, const char *label)
{
    g_autoptr(GPtrArray) groups = rows_group(rows, KEYS("benchmark", key));
    guint said = 0;
    for (guint i = 0; i < groups->len && said < MOST_REMARKS; i++) {
        const json_t *row = ((GPtrArray *)groups->pdata[i])->pdata[0];
        if (!json_text_at(row, key))
            continue;
        g_autoptr(GPtrArray) points = rows_group(groups->pdata[i], KEYS("params", "model"));
        g_autofree char *params = describe_params(row);
        g_autofree char *more =
            points->len > 1 ? g_strdup_printf(" (and %u more)", points->len - 1) : g_strdup("");
        g_autoptr(GString) remark = g_string_new(json_text_at(row, key));
        g_string_replace(remark, "\n", "; ", 0);
        notes_add(notes, "%s%s%s on %s%s: %s%s", short_name(row), *params ? " " : "", params,
                  json_text_at(row, "model"), more, label, remark->str);
        said++;
    }
}

void gate_table_print(const json_t *rows, const Medium *medium, GPtrArray *notes)
{
    g_autoptr(GPtrArray) shown = choose_rows(rows);
    g_autoptr(Table) table = table_new();
    for (guint i = 0; i < shown->len; i++)
        add_line(table, shown->pdata[i]);
    medium->table(table);
    if (shown->len < json_array_size(rows))
        notes_add(notes, "And %zu more rows; CSV and JSON have all.",
                  json_array_size(rows) - shown->len);
    add_remarks(notes, shown, "reason", "");
    add_remarks(notes, shown, "resources", "");
    add_remarks(notes, shown, "instructions", "its instructions differ in ");
}
