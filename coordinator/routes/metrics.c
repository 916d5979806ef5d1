/* GET /metrics, for Prometheus. Gauges are of the whole farm, and counters of this process. */
#include "coordinator/counters.h"
#include "coordinator/routes/routes.h"

typedef struct {
    const char *name, *help;
} Gauge;

static const Gauge QUEUE_GAUGES[] = {
    {"agents", "Agents that are not revoked."},
    {"devices", "Devices in the fleet."},
    {"tasks", "Tasks that have not ended."},
    {"longest_wait_seconds", "The age of the oldest job that has a task queued."},
    {"schedules_skipping", "Schedules that skipped their last turn."},
    {0},
};

static const Gauge HEALTH_GAUGES[] = {
    {"card_status", "1 for the status that `check` gives the card."},
    {"card_last_result_timestamp_seconds", "When the card's newest run began."},
    {"alerts", "Alerts that are not resolved."},
    {"alert", "1 for each of those."},
    {"judging_delay_seconds", "How long the oldest result has waited to be judged."},
    {"notifications_waiting", "Notifications that no receiver has taken yet."},
    {0},
};

static void append_label(GString *text, const Pb__Field *label)
{
    g_autoptr(GString) value = g_string_new(field_string(label));
    g_string_replace(value, "\\", "\\\\", 0);
    g_string_replace(value, "\"", "\\\"", 0);
    g_string_replace(value, "\n", "\\n", 0);
    g_string_append_printf(text, "%s=\"%s\"", label->name, value->str);
}

static void append_sample(GString *text, DbRows *row)
{
    g_autoptr(Arena) arena = arena_new();
    Fields labels = db_fields(row, "labels", arena);
    g_string_append_printf(text, "gpufarm_%s", db_text(row, "family"));
    for (gsize i = 0; i < labels.count; i++)
        append_label(g_string_append_c(text, i ? ',' : '{'), labels.items[i]);
    g_string_append_printf(text, "%s %" G_GINT64_FORMAT "\n", labels.count ? "}" : "",
                           db_integer(row, "value"));
}

static gboolean append_gauges(GString *text, Db *db, const char *query, const Gauge *gauges,
                              GError **error)
{
    g_autoptr(DbRows) rows = db_select(db, query, DB_NO_ARGS, error);
    for (const Gauge *gauge = gauges; rows && gauge->name; gauge++) {
        g_string_append_printf(text, "# HELP gpufarm_%s %s\n# TYPE gpufarm_%s gauge\n", gauge->name,
                               gauge->help, gauge->name);
        while (db_next(rows))
            if (g_str_equal(db_text(rows, "family"), gauge->name))
                append_sample(text, rows);
    }
    return rows != NULL;
}

json_t *handle_metrics(const Call *call, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_gauges(text, call->db, "count_states", QUEUE_GAUGES, error))
        return NULL;
    if (!append_gauges(text, call->db, "list_health_gauges", HEALTH_GAUGES, error))
        return NULL;
    counters_append(text);
    return json_string(text->str);
}
