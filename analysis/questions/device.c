/* The figures in one card's file: each beside its limits, its peers and its own past. */
#include "analysis/check/demonstration.h"
#include "analysis/questions/check.h"
#include "analysis/questions/common.h"
#include "base/statistics.h"

#include <math.h>

const Option DEVICE_FILE_OPTIONS[] = {
    {"baseline", "NAME", "Judge by this one, and not by the farm's", FORWARDED},
    {0},
};

enum { MOST_PAST_FIGURES = 300 };

/* The card's verdict, and the rows of its figures. */
typedef struct {
    const CardVerdict *verdict;
    json_t *rows;
} CardFile;

/* NULL if the card has no such figure. */
static json_t *row_of(CardFile file, Series series)
{
    for (guint i = 0; i < file.verdict->figures->len; i++) {
        const Observation *own = &g_array_index(file.verdict->figures, JudgedFigure, i).figure;
        if (own->point == series.point && own->metric == series.metric)
            return json_array_get(file.rows, i);
    }
    return NULL;
}

/* Of a long history, the worst of each few figures stands for them, so that no dip is lost. */
static json_t *past_to_json(const DeviceSeries *device, const Metric *metric)
{
    json_t *past = json_array();
    gsize step = (device->runs + MOST_PAST_FIGURES - 1) / MOST_PAST_FIGURES;
    for (gsize end = device->runs; end > 0; end -= MIN(step, end)) {
        const Observation *worst = device->figures[end - 1];
        for (gsize i = end - MIN(step, end); i < end; i++)
            if (worse_side(metric) * (device->figures[i]->value - worst->value) > 0)
                worst = device->figures[i];
        json_array_append_new(past, json_pack("{s:o, s:o}", "time", time_to_json(worst->time_us),
                                              "value", rounded_to_json(worst->value)));
    }
    return past;
}

static gboolean add_past(const GroupSeries *family, gsize count, gpointer data,
                         GError **error G_GNUC_UNUSED)
{
    for (const GroupSeries *series = family; series < family + count; series++) {
        json_t *row = row_of(*(CardFile *)data, series->series);
        if (!row)
            continue;
        json_put(row, "runs", count_to_json(device_at(series->devices, 0)->runs));
        json_put(row, "past", past_to_json(device_at(series->devices, 0), series->series.metric));
    }
    return TRUE;
}

static json_t *peers_to_json(const DeviceList *devices, const char *own)
{
    g_autofree double *values = g_new(double, devices->len);
    double least = INFINITY, most = -INFINITY;
    gsize count = 0;
    for (gsize i = 0; i < devices->len; i++) {
        const DeviceSeries *peer = device_at(devices, i);
        if (peer->runs == 0 || peer->device == own)
            continue;
        values[count] = peer->figures[0]->value;
        least = fmin(least, values[count]);
        most = fmax(most, values[count++]);
    }
    if (count == 0)
        return json_null();
    return json_pack("{s:o, s:o, s:o, s:o}", "cards", count_to_json(count), "median",
                     rounded_to_json(median_of(values, count)), "least", rounded_to_json(least),
                     "most", rounded_to_json(most));
}

static gboolean add_peers(const GroupSeries *family, gsize count, gpointer data,
                          GError **error G_GNUC_UNUSED)
{
    CardFile file = *(CardFile *)data;
    for (const GroupSeries *series = family; series < family + count; series++) {
        json_t *row = row_of(file, series->series);
        if (row)
            json_put(row, "peers", peers_to_json(series->devices, file.verdict->card.device));
    }
    return TRUE;
}

/* Those of the card's benchmarks, on the cards that have this value of the dimension. */
static gboolean visit_figures(ObservationSource *source, CardFile file, const Dimension *dimension,
                              const char *value, gint64 runs, FamilyVisitor visit, GError **error)
{
    g_autoptr(Arguments) arguments = arguments_new();
    arguments_add(arguments, dimension->name, value);
    const char *last = NULL;
    for (guint i = 0; i < file.verdict->figures->len; i++) {
        const Point *point = g_array_index(file.verdict->figures, JudgedFigure, i).figure.point;
        if (point->benchmark != last)
            arguments_add(arguments, "benchmark", last = point->benchmark);
    }
    g_autoptr(Filter) filter = filter_parse(arguments, error);
    if (!filter)
        return FALSE;
    g_autoptr(Coverage) coverage = coverage_new(filter, source->pool);
    Selection selection = {filter, grouping_by(dimension), EXAMPLES_LEFT_OUT, runs};
    return select_series(source, &selection, coverage, visit, &file, error);
}

static json_t *verdict_to_file(ObservationSource *source, const CardVerdict *verdict,
                               GError **error)
{
    g_autoptr(json_t) health = card_verdict_to_json(verdict, TRUE);
    CardFile file = {verdict, json_object_get(health, "figures")};
    g_auto(GStrv) commands = demonstrate_faults(verdict);
    json_put(health, "commands", strv_to_json(commands));
    if (verdict->figures->len == 0)
        return g_steal_pointer(&health);
    const Card *card = &verdict->card;
    if (!visit_figures(source, file, DIMENSION(device), card->device, 0, add_past, error))
        return NULL;
    if (!visit_figures(source, file, DIMENSION(model), card->model, 1, add_peers, error))
        return NULL;
    return g_steal_pointer(&health);
}

json_t *answer_device_health(ObservationSource *source, const Arguments *arguments, GError **error)
{
    g_autoptr(Filter) filter = filter_parse(arguments, error);
    g_autoptr(Baseline) baseline =
        filter ? baseline_open(source, argument_text(arguments, "baseline"), error) : NULL;
    g_autoptr(Check) check =
        baseline ? check_cards(source, &(CheckOptions){filter, baseline}, error) : NULL;
    if (!check)
        return NULL;
    return check->cards->len ? verdict_to_file(source, check->cards->pdata[0], error) : json_null();
}
