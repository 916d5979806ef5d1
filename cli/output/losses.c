#include "cli/output/losses.h"

#include "cli/output/cells.h"
#include "cli/output/verdict.h"

enum { MOST_LINES = 32 };

static char *name_whom(const json_t *loss)
{
    const json_t *card = json_object_get(loss, "card");
    if (json_is_object(card))
        return verdict_card(card);
    return g_strdup_printf("all %" G_GINT64_FORMAT, json_integer_at(loss, "devices"));
}

static char *name_figure(const json_t *loss)
{
    gint64 more = json_integer_at(loss, "series") - 1;
    const char *figure = json_text_at(loss, "figure");
    return more ? g_strdup_printf("%s (and %" G_GINT64_FORMAT " more)", figure, more)
                : g_strdup(figure);
}

static char *describe_change(const json_t *loss)
{
    g_autofree char *from = cell_figure(json_number_at(loss, "baseline_value"));
    g_autofree char *to = verdict_figure(loss, "value");
    g_autofree char *change = cell_change(json_number_at(loss, "ratio"));
    if (!row_has_number(loss, "ratio"))
        return g_strdup_printf("%s to %s", from, to);
    return g_strdup_printf("%s, %s to %s", change, from, to);
}

static char *headline(const json_t *gate)
{
    const char *verdict = row_text_is(gate, "outcome", "tripped") ? "Regression" : "Not settled";
    return g_strdup_printf("%s, in %" G_GINT64_FORMAT " series compared.",
                           row_text_is(gate, "outcome", "passed") ? "No regression" : verdict,
                           json_integer_at(gate, "judged"));
}

/* Gives how many lines there would be without the limit. */
static gsize add_lines(Table *table, const json_t *reply, gsize most)
{
    const json_t *losses = json_object_get(reply, "losses"), *loss;
    const json_t *missing = json_object_get(json_object_get(reply, "gate"), "missing_cards");
    gsize lines = 0, i;
    json_array_foreach (losses, i, loss) {
        if (lines++ >= most)
            continue;
        Line *line = table_add_line(table);
        line_set(line, "card", name_whom(loss));
        line_copy(line, loss, KEYS("gate", "group"));
        line_set(line, "figure", name_figure(loss));
        line_set(line, "change", describe_change(loss));
        line_set(line, "likely cause", cell_plain(json_object_get(loss, "differs")));
    }
    json_array_foreach (missing, i, loss) {
        if (lines++ >= most)
            continue;
        Line *line = table_add_line(table);
        line_set(line, "card", verdict_card(loss));
        line_set(line, "gate", g_strdup("missing"));
    }
    return lines;
}

void losses_print(const json_t *reply, const Medium *medium)
{
    const json_t *gate = json_object_get(reply, "gate");
    if (!json_is_object(gate))
        return;
    g_autofree char *verdict = headline(gate);
    medium->heading(verdict);
    g_autoptr(Table) table = table_new();
    gsize lines = add_lines(table, reply, MOST_LINES);
    medium->table(table);
    if (lines > 0 && medium == &MARKDOWN)
        putchar('\n');
    if (lines <= MOST_LINES)
        return;
    g_autofree char *more =
        g_strdup_printf("And %zu more; CSV and JSON have all.", lines - MOST_LINES);
    medium->paragraph(more);
}

json_t *losses_to_json(const json_t *reply)
{
    const json_t *gate = json_object_get(reply, "gate");
    if (!json_is_object(gate))
        return json_null();
    g_autofree char *verdict = headline(gate);
    g_autoptr(Table) table = table_new();
    add_lines(table, reply, G_MAXSIZE);
    return json_pack("{s:s, s:o}", "headline", verdict, "table", table_to_json(table));
}
