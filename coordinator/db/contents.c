#include "coordinator/db/contents.h"

#include "base/json.h"
#include "base/text_set.h"
#include "record/observation.h"

static const guint64 SHAPE_MASK = (G_GUINT64_CONSTANT(1) << 62) - 1;

typedef struct {
    guint64 shape;
    gint64 first_us, last_us;
    gboolean has_tenant;
    GHashTable *benchmarks;
} Contents;

static void contents_free(gpointer contents)
{
    g_hash_table_unref(((Contents *)contents)->benchmarks);
    g_free(contents);
}

/* The finalizer of SplitMix64. Sums of these tell sets of numbers apart, whatever their order. */
static guint64 scatter(guint64 number)
{
    number = (number ^ number >> 30) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    number = (number ^ number >> 27) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return number ^ number >> 31;
}

/* `id` is a figure's series, or else the point. */
static Contents *add(GHashTable *by_run, const Arrival *arrival, gint64 id)
{
    gpointer run = GSIZE_TO_POINTER(arrival->run->id);
    Contents *contents = g_hash_table_lookup(by_run, run);
    if (!contents) {
        contents = g_new(Contents, 1);
        *contents = (Contents){0, arrival->time_us, arrival->time_us, FALSE, text_set_new()};
        g_hash_table_insert(by_run, run, contents);
    }
    contents->shape += scatter((guint64)id << 2 | arrival->result->status);
    contents->first_us = MIN(contents->first_us, arrival->time_us);
    contents->last_us = MAX(contents->last_us, arrival->time_us);
    g_hash_table_add(contents->benchmarks, arrival->result->benchmark);
    return contents;
}

static json_t *contents_to_json(gint64 run_id, const Contents *contents)
{
    json_t *row = json_object();
    json_put(row, "run_id", json_integer(run_id));
    json_put(row, "shape", json_integer((json_int_t)(contents->shape & SHAPE_MASK)));
    json_put(row, "first_us", json_integer(contents->first_us));
    json_put(row, "last_us", json_integer(contents->last_us));
    json_put(row, "has_tenant", json_boolean(contents->has_tenant));
    g_autoptr(GPtrArray) benchmarks = text_set_sorted(contents->benchmarks);
    json_put(row, "benchmarks", texts_to_json(benchmarks));
    return row;
}

gboolean contents_store(Db *db, const Batch *batch, GError **error)
{
    g_autoptr(GHashTable) by_run = g_hash_table_new_full(NULL, NULL, NULL, contents_free);
    FOR_EACH_ARRIVAL (arrival, batch) {
        const Pb__Result *result = arrival->result;
        if (result->n_figures == 0 && !arrival->is_known)
            add(by_run, arrival, arrival->point_id);
        for (gsize i = 0; i < result->n_figures; i++) {
            const StoredSeries *series = arrival_new_series(arrival, i);
            Contents *contents = series ? add(by_run, arrival, series->id) : NULL;
            if (contents && flags_of_figure(result->figures[i]) & FLAG_TENANT)
                contents->has_tenant = TRUE;
        }
    }
    g_autoptr(json_t) rows = json_array();
    GHashTableIter iter;
    gpointer run, contents;
    for (g_hash_table_iter_init(&iter, by_run); g_hash_table_iter_next(&iter, &run, &contents);)
        json_array_append_new(rows, contents_to_json((gint64)GPOINTER_TO_SIZE(run), contents));
    g_autofree char *text = json_to_text(rows);
    return json_array_size(rows) == 0 || db_run(db, "store_contents", DB_ARGS(text), error);
}
