#include "cli/output/device_file.h"

#include "base/units.h"
#include "cli/output/cells.h"
#include "cli/output/html.h"
#include "cli/output/notes.h"
#include "cli/output/plot.h"
#include "cli/output/rows.h"
#include "cli/output/verdict.h"

#include <stdio.h>

/* The file may be read in another time zone than it was written in. */
static char *utc_time(const json_t *row, const char *key)
{
    const char *time = json_text_at(row, key);
    return g_strdelimit(g_strndup(time ? time : "", sizeof "2026-03-01T14:00" - 1), "T", ' ');
}

static void add_fact(Table *table, const char *name, char *value)
{
    if (!*value) {
        g_free(value);
        return;
    }
    Line *line = table_add_line(table);
    line_set(line, "item", g_strdup(name));
    line_set(line, "value", value);
}

static void fill_identity(Table *table, const json_t *file)
{
    static const char *const FACTS[][2] = {
        {"model", "model"},   {"serial", "serial"},          {"part number", "part_number"},
        {"UUID", "device"},   {"PCI address", "pci"},        {"VBIOS", "vbios"},
        {"driver", "driver"}, {"replaced by", "replaced_by"}};
    const json_t *card = json_object_get(file, "card");
    for (gsize i = 0; i < G_N_ELEMENTS(FACTS); i++)
        add_fact(table, FACTS[i][0], cell_plain(json_object_get(card, FACTS[i][1])));
    add_fact(table, "state", cell_device_state(card));
    add_fact(table, "reason", cell_plain(json_object_get(card, "reason")));
    add_fact(table, "last run", utc_time(card, "last_run"));
    add_fact(table, "baseline",
             cell_plain(json_object_get(json_object_get(file, "health"), "baseline")));
}

static void fill_reason(Line *line, const json_t *reason)
{
    line_set(line, "reason", cell_plain(reason));
}

static void fill_command(Line *line, const json_t *command)
{
    line_set(line, "command", cell_plain(command));
}

static char *sparkline(const json_t *past)
{
    g_autofree PlotPoint *points = g_new(PlotPoint, json_array_size(past));
    const json_t *point;
    gsize i;
    json_array_foreach (past, i, point)
        points[i] = (PlotPoint){json_text_at(point, "time"), json_number_at(point, "value")};
    return i > 1 ? plot_sparkline(points, i) : g_strdup("");
}

static char *against(double value, const json_t *row, const char *key)
{
    double other = json_number_at(row, key);
    if (other == 0)
        return g_strdup("");
    g_autofree char *figure = figure_format(other);
    g_autofree char *change = cell_change(value / other);
    return g_strdup_printf("%s (%s)", figure, change);
}

static void fill_figure(Line *line, const json_t *row)
{
    const json_t *peers = json_object_get(row, "peers");
    double value = json_number_at(row, "value");
    verdict_set_series(line, row);
    line_set(line, "value", verdict_figure(row, "value"));
    line_copy(line, row, KEYS("status"));
    line_set(line, "baseline",
             row_text_is(row, "limits", "baseline") ? against(value, row, "expected")
                                                    : g_strdup(""));
    line_set(line, "fails at",
             row_has_number(row, "fail") ? figure_format(json_number_at(row, "fail"))
                                         : g_strdup(""));
    line_set(line, "peers' median", against(value, peers, "median"));
    line_set(line, "peers", cell_plain(json_object_get(peers, "cards")));
    line_set(line, "history", sparkline(json_object_get(row, "past")));
}

static void fill_reading(Line *line, const json_t *row)
{
    enum { LAST_SHOWN = 3 };
    const json_t *past = json_object_get(row, "past");
    gsize count = json_array_size(past);
    line_set(line, "reading", g_strdup(json_text_at(row, "name")));
    line_set(line, "first", cell_plain(json_object_get(json_array_get(past, 0), "value")));
    line_set(line, "now", cell_plain(json_object_get(json_array_get(past, count - 1), "value")));
    line_copy(line, row, KEYS("changes"));
    GString *changes = g_string_new(NULL);
    for (gsize i = count > LAST_SHOWN ? count - LAST_SHOWN : 1; i < count; i++) {
        g_autofree char *value = cell_plain(json_object_get(json_array_get(past, i), "value"));
        g_autofree char *time = utc_time(json_array_get(past, i), "time");
        g_string_append_printf(changes, "%sto %s on %s", changes->len ? ", " : "", value, time);
    }
    line_set(line, "last changes", g_string_free(changes, FALSE));
}

static void fill_event(Line *line, const json_t *row)
{
    line_set(line, "time", utc_time(row, "time"));
    line_copy(line, row, KEYS("run", "event"));
}

static void fill_alert(Line *line, const json_t *row)
{
    line_copy(line, row, KEYS("id", "severity", "state"));
    line_set(line, "first seen", utc_time(row, "first_seen"));
    line_set(line, "last seen", utc_time(row, "last_seen"));
    line_copy(line, row, KEYS("action", "summary"));
}

static void fill_stay(Line *line, const json_t *row)
{
    line_set(line, "from", utc_time(row, "first_run"));
    line_set(line, "to", utc_time(row, "last_run"));
    line_copy(line, row, KEYS("host", "pci", "driver", "vbios", "runs", "device", "serial"));
}

typedef struct {
    const char *heading;
    const char *key; /* of its rows, in the file or in its `health` */
    void (*fill)(Line *line, const json_t *row);
    const char *if_empty; /* NULL to leave it out */
} Section;

static const Section SECTIONS[] = {
    {"Findings", "reasons", fill_reason},
    {"To see for yourself, on its host", "commands", fill_command},
    {"Alerts", "alerts", fill_alert, "None."},
    {"Latest figures", "figures", fill_figure, "None; run the suite `health`."},
    {"Xids and failures", "events", fill_event, "None was seen during a run."},
    {"Readings", "readings", fill_reading, "None."},
    {"Where it has been", "stays", fill_stay},
    {"The cards that its slot has had", "slot_cards", fill_stay},
};

/* NULL if it has no rows. */
static Table *tabulate(const Section *section, const json_t *file)
{
    const json_t *rows = json_object_get(file, section->key), *row;
    rows = rows ? rows : json_object_get(json_object_get(file, "health"), section->key);
    Table *table = json_array_size(rows) ? table_new() : NULL;
    gsize i;
    json_array_foreach (rows, i, row)
        section->fill(table_add_line(table), row);
    return table;
}

static char *title_of(const json_t *file)
{
    g_autofree char *name = verdict_card(json_object_get(file, "card"));
    const char *status = json_text_at(json_object_get(file, "health"), "status");
    return g_strdup_printf("%s: %s", name, status ? status : "not judged");
}

#define TIMES_NOTE                                                                                 \
    "Times are in UTC. Peers are the farm's other cards of this model, each by its latest figure."

void device_file_print(const json_t *file, const Medium *medium)
{
    g_autofree char *title = title_of(file);
    g_autoptr(Table) identity = table_new();
    fill_identity(identity, file);
    medium->heading(title);
    medium->table(identity);
    for (const Section *section = SECTIONS; section < SECTIONS + G_N_ELEMENTS(SECTIONS);
         section++) {
        g_autoptr(Table) table = tabulate(section, file);
        if (!table && !section->if_empty)
            continue;
        putchar('\n');
        medium->heading(section->heading);
        if (table)
            medium->table(table);
        else
            medium->paragraph(section->if_empty);
    }
    putchar('\n');
    medium->paragraph(TIMES_NOTE);
}

void device_file_print_html(const json_t *file)
{
    g_autofree char *title = title_of(file);
    g_autoptr(GPtrArray) notes = notes_new();
    notes_add(notes, TIMES_NOTE);
    html_print(json_pack("{s:{s:s, s:O}}", "device", "title", title, "file", file), notes);
}
