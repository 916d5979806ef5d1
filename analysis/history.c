#include "analysis/history.h"

#include "analysis/role.h"
#include "analysis/select/device_sample.h"
#include "base/compare.h"
#include "base/error.h"

#include <string.h>

enum { LARGEST_SAMPLE = 64, SMALLEST_SAMPLE = 2 };

static gboolean add_row(const Observation *figure, gpointer rows, GError **error G_GNUC_UNUSED)
{
    g_array_append_vals(rows, &(HistoryRow){*figure}, 1);
    return TRUE;
}

/* It reads one row beyond `most`, so that the caller can tell that there are too many. */
static GArray *read_rows(ObservationSource *source, const Filter *filter, gint64 most,
                         GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(HistoryRow));
    FigureQuery query = {filter, 0, G_MAXINT64, most + 1};
    if (!source->methods->read_figures(source, &query, add_row, rows, error))
        return NULL;
    return g_steal_pointer(&rows);
}

/* Halves the sample until its figures fit. The smallest need not. */
static GArray *read_sample(ObservationSource *source, const Filter *filter, gint64 fit,
                           gsize *devices_left_out, GError **error)
{
    g_autoptr(GArray) ranked = devices_rank(source, filter, error);
    if (!ranked)
        return NULL;
    for (gsize count = LARGEST_SAMPLE;; count /= 2) {
        g_auto(GStrv) devices = devices_sample(ranked, count);
        g_autoptr(PatternSet) patterns = pattern_set_new((const char *const *)devices);
        Filter sampled = *filter;
        sampled.conditions[DIMENSION_device] = &(Condition){devices, patterns};
        *devices_left_out = ranked->len - g_strv_length(devices);
        if (count == SMALLEST_SAMPLE)
            return read_rows(source, &sampled, HISTORY_MAX_ROWS, error);
        g_autoptr(GArray) rows = read_rows(source, &sampled, fit, error);
        if (!rows || rows->len <= fit)
            return g_steal_pointer(&rows);
    }
}

static int compare_histories(const Observation *a, const Observation *b)
{
    int order = strcmp(a->point->benchmark, b->point->benchmark);
    if (!order && !is_users_kernel(a->point->benchmark))
        order = strcmp(a->point->version, b->point->version);
    order = order ? order : strcmp(a->metric->name, b->metric->name);
    order = order ? order : fields_compare(a->point->params, b->point->params);
    return order ? order : strcmp(a->run->device, b->run->device);
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    const Observation *a = &((const HistoryRow *)left)->figure;
    const Observation *b = &((const HistoryRow *)right)->figure;
    int order = compare_histories(a, b);
    return order ? order : COMPARE(a->time_us, b->time_us);
}

/* Against the last driver that is known: an imported run may not tell its own. */
static void mark_changes(HistoryRow *rows, gsize count)
{
    const char *last_known = NULL;
    for (gsize i = 0; i < count; i++) {
        const Observation *figure = &rows[i].figure, *before = i ? &rows[i - 1].figure : figure;
        if (compare_histories(before, figure) != 0)
            last_known = NULL;
        else if (before->point->version != figure->point->version)
            rows[i].previous_version = before->point->version;
        const char *driver = figure->run->driver;
        if (driver && driver != last_known) {
            rows[i].previous_driver = last_known;
            last_known = driver;
        }
    }
}

GArray *history_read(ObservationSource *source, const Filter *filter, gint64 fit,
                     gsize *devices_left_out, GError **error)
{
    *devices_left_out = 0;
    g_autoptr(GArray) rows = read_rows(source, filter, fit ? fit : HISTORY_MAX_ROWS, error);
    if (rows && fit && rows->len > fit) {
        g_array_unref(rows);
        rows = read_sample(source, filter, fit, devices_left_out, error);
    }
    if (!rows)
        return NULL;
    if (rows->len > HISTORY_MAX_ROWS) {
        fail(error, ERROR_INPUT,
             "more than %d figures match; narrow them by benchmark, metric, param, device or since",
             HISTORY_MAX_ROWS);
        return NULL;
    }
    g_array_sort(rows, compare_rows);
    mark_changes((HistoryRow *)rows->data, rows->len);
    return g_steal_pointer(&rows);
}
