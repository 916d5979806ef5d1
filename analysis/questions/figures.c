#include "analysis/questions/figures.h"

#include "analysis/history.h"
#include "analysis/questions/common.h"
#include "analysis/select/no_match.h"
#include "base/message_json.h"
#include "base/page.h"

#include <math.h>

const Option HISTORY_OPTIONS[] = {
    {"fit", "COUNT",
     "Past this many figures, keep a sample of each model's devices, from lowest to highest",
     FORWARDED},
    {0},
};

static json_t *exact_to_json(double value)
{
    return isnan(value) ? json_null() : json_real(value);
}

static json_t *history_figure_to_json(const Observation *figure)
{
    const Run *run = figure->run;
    json_t *row = json_object();
    json_put(row, "id", run->id ? json_integer(figure->id) : json_null());
    json_put(row, "time", time_to_json(figure->time_us));
    json_put(row, "job",
             run->job ? json_integer(g_ascii_strtoll(run->job, NULL, 10)) : json_null());
    json_put_text(row, "run", run->uuid);
    json_put_text(row, "host", run->host);
    json_put(row, "index", run_index(run) < 0 ? json_null() : json_integer(run_index(run)));
    json_put_text(row, "device", run->device);
    json_put_text(row, "model", run->model);
    json_put_text(row, "arch", run->arch);
    json_put_text(row, "driver", run->driver);
    json_put_text(row, "toolkit", run->toolkit);
    add_series(row, observation_series(figure));
    json_put(row, "value", json_real(figure->value));
    json_put(row, "low", exact_to_json(figure->low));
    json_put(row, "high", exact_to_json(figure->high));
    json_put(row, "flags", flags_to_json(observation_flags(figure)));
    json_put(row, "tags", fields_to_json(run->tags.items, run->tags.count));
    json_put(row, "labels", fields_to_json(run->labels.items, run->labels.count));
    return row;
}

json_t *figure_to_json(const Observation *figure)
{
    json_t *row = history_figure_to_json(figure);
    json_object_del(row, "better");
    return row;
}

json_t *answer_history(ObservationSource *source, const Arguments *arguments, GError **error)
{
    g_autoptr(Filter) filter = filter_parse(arguments, error);
    gint64 fit = 0;
    if (!filter || !argument_integer(arguments, "fit", 1, HISTORY_MAX_ROWS, &fit, error))
        return NULL;
    gsize devices_left_out;
    g_autoptr(GArray) history = history_read(source, filter, fit, &devices_left_out, error);
    if (!history)
        return NULL;
    json_t *rows = json_array();
    for (guint i = 0; i < history->len; i++) {
        const HistoryRow *entry = &g_array_index(history, HistoryRow, i);
        json_t *row = history_figure_to_json(&entry->figure);
        json_put_text(row, "previous_driver", entry->previous_driver);
        json_put_text(row, "previous_version", entry->previous_version);
        json_array_append_new(rows, json_freeze(row));
    }
    return json_pack("{s:o, s:o}", "rows", rows, "devices_left_out",
                     count_to_json(devices_left_out));
}

static json_t *page_to_json(const GArray *figures, Page page)
{
    json_t *rows = json_array(), *next = json_null();
    for (gint64 i = 0; i < MIN(figures->len, page.limit); i++)
        json_array_append_new(rows, figure_to_json(&g_array_index(figures, Observation, i)));
    if (figures->len > page.limit)
        next = json_integer(g_array_index(figures, Observation, page.limit - 1).id);
    return json_pack("{s:o, s:o}", "rows", rows, "next", next);
}

/* One figure more than the page holds tells whether there is a next. */
static GArray *read_page(ObservationSource *source, const Filter *filter, Page page, gint64 last_id,
                         GError **error)
{
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(Observation));
    FigureQuery query = {filter, page.after, last_id, page.limit + 1, .in_order = TRUE};
    if (!source->methods->read_figures(source, &query, append_observation, figures, error))
        return NULL;
    return g_steal_pointer(&figures);
}

json_t *answer_results_up_to(ObservationSource *source, const Arguments *arguments, gint64 last_id,
                             GError **error)
{
    Page page;
    g_autoptr(Filter) filter = filter_parse(arguments, error);
    if (!filter || !page_parse(arguments, &page, error))
        return NULL;
    g_autoptr(GArray) figures = read_page(source, filter, page, last_id, error);
    if (!figures)
        return NULL;
    const char *no_match = NULL;
    gboolean is_whole_answer = last_id == G_MAXINT64 && !argument_text(arguments, "after");
    if (is_whole_answer && figures->len == 0 && !explain_no_match(source, filter, &no_match, error))
        return NULL;
    json_t *reply = page_to_json(figures, page);
    if (no_match)
        json_put_text(reply, "no_match", no_match);
    return reply;
}

json_t *answer_results(ObservationSource *source, const Arguments *arguments, GError **error)
{
    return answer_results_up_to(source, arguments, G_MAXINT64, error);
}
