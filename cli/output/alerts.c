#include "cli/output/alerts.h"

#include "base/compare.h"
#include "cli/output/cells.h"
#include "cli/output/rows.h"

static int urgency(const json_t *alert)
{
    if (row_text_is(alert, "state", "resolved"))
        return 0;
    return 1 + 2 * row_text_is(alert, "state", "open") + row_text_is(alert, "severity", "critical");
}

static int most_urgent_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(urgency(*(json_t *const *)b), urgency(*(json_t *const *)a));
}

static GPtrArray *sorted(const json_t *rows)
{
    GPtrArray *alerts = rows_list(rows);
    g_ptr_array_sort(alerts, most_urgent_first);
    return alerts;
}

/* "ops: RMA 4711, until 2026-03-04 14:00:00" */
static char *describe_ack(const json_t *alert)
{
    if (!json_text_at(alert, "ack_by") || row_text_is(alert, "state", "open"))
        return g_strdup("");
    g_autofree char *until = cell_time(json_text_at(alert, "ack_until"));
    return g_strconcat(json_text_at(alert, "ack_by"), ": ", json_text_at(alert, "ack_reason"),
                       *until ? ", until " : "", until, NULL);
}

void alerts_print_table(const json_t *rows)
{
    g_autoptr(Table) table = table_new();
    g_autoptr(GPtrArray) alerts = sorted(rows);
    for (guint i = 0; i < alerts->len; i++) {
        const json_t *alert = alerts->pdata[i];
        Line *line = table_add_line(table);
        line_copy(line, alert, KEYS("id", "severity", "state"));
        line_set(line, "since", cell_time(json_text_at(alert, "first_seen")));
        line_set(line, "resolved", cell_time(json_text_at(alert, "resolved")));
        line_copy(line, alert, KEYS("summary", "action"));
        line_set(line, "acked by", describe_ack(alert));
    }
    table_print(table);
}

static void print_alert(const json_t *alert)
{
    g_autofree char *first = cell_time(json_text_at(alert, "first_seen"));
    g_autofree char *last = cell_time(json_text_at(alert, "last_seen"));
    g_autofree char *ack = describe_ack(alert);
    say(stdout, "Alert %" G_GINT64_FORMAT ", %s, %s: %s", json_integer_at(alert, "id"),
        json_text_at(alert, "severity"), json_text_at(alert, "state"),
        json_text_at(alert, "summary"));
    const json_t *line;
    gsize i;
    json_array_foreach (json_object_get(alert, "evidence"), i, line)
        say(stdout, "  - %s", json_string_value(line));
    say(stdout, "  Seen from %s to %s.", first, last);
    if (*ack)
        say(stdout, "  Acknowledged by %s.", ack);
    say(stdout, "  Next: %s.", json_text_at(alert, "action"));
}

void alerts_print_detail(const json_t *rows)
{
    g_autoptr(GPtrArray) alerts = sorted(rows);
    for (guint i = 0; i < alerts->len; i++) {
        if (i > 0)
            putchar('\n');
        print_alert(alerts->pdata[i]);
    }
}
