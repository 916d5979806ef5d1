#include "coordinator/db/observation_reader.h"

#include "base/error.h"

struct ObservationReader {
    Db *db;
    ObservationPool *pool;
    GHashTable *runs, *points, *layouts; /* by id */
    GHashTable *fields;                  /* by their text, which most runs share */
};

#define ID_KEY(id) GSIZE_TO_POINTER(id)

ObservationReader *observation_reader_new(Db *db, ObservationPool *pool)
{
    ObservationReader *reader = g_new(ObservationReader, 1);
    *reader = (ObservationReader){db,
                                  pool,
                                  g_hash_table_new(NULL, NULL),
                                  g_hash_table_new(NULL, NULL),
                                  g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return reader;
}

void observation_reader_free(ObservationReader *reader)
{
    g_hash_table_unref(reader->runs);
    g_hash_table_unref(reader->points);
    g_hash_table_unref(reader->layouts);
    g_hash_table_unref(reader->fields);
    g_free(reader);
}

static const Metric *read_metric(const ObservationReader *reader, DbRows *rows)
{
    const char *better = db_text(rows, "better");
    Metric metric = {db_text(rows, "metric"), db_text(rows, "unit"), NEITHER};
    if (!g_str_equal(better, better_name(NEITHER)))
        metric.better = g_str_equal(better, better_name(LOWER)) ? LOWER : HIGHER;
    return pool_metric(reader->pool, db_text(rows, "benchmark"), &metric);
}

gboolean observation_reader_load_metrics(ObservationReader *reader, const char *filter,
                                         GError **error)
{
    g_autoptr(DbRows) rows = db_select(reader->db, "load_metrics", DB_ARGS(filter), error);
    while (rows && db_next(rows))
        read_metric(reader, rows);
    return rows != NULL;
}

static Fields read_fields(ObservationReader *reader, DbRows *rows, const char *column)
{
    const char *text = db_text(rows, column);
    const Fields *known = text ? g_hash_table_lookup(reader->fields, text) : &(Fields){0};
    if (known)
        return *known;
    g_autoptr(Arena) arena = arena_new();
    Fields fields = pool_fields(reader->pool, db_fields(rows, column, arena));
    g_hash_table_insert(reader->fields, g_strdup(text), g_memdup2(&fields, sizeof fields));
    return fields;
}

static void want_run(const ObservationReader *reader, gint64 id, GHashTable *wanted)
{
    if (!g_hash_table_contains(reader->runs, ID_KEY(id)))
        g_hash_table_add(wanted, ID_KEY(id));
}

static gboolean load_runs(ObservationReader *reader, GHashTable *ids, GError **error)
{
    if (g_hash_table_size(ids) == 0)
        return TRUE;
    g_autofree char *array = db_integer_set(ids);
    g_autoptr(DbRows) rows = db_select(reader->db, "load_runs", DB_ARGS(array), error);
    while (rows && db_next(rows)) {
        Run run = {
            .id = db_integer(rows, "id"),
            .uuid = db_text(rows, "uuid"),
            .device = db_text(rows, "device"),
            .kind = g_str_equal(db_text(rows, "kind"), device_kind_name(ON_GPU)) ? ON_GPU : ON_HOST,
            .model = db_text(rows, "model"),
            .arch = db_text(rows, "arch"),
            .host = db_text(rows, "host"),
            .driver = db_text(rows, "driver"),
            .toolkit = db_text(rows, "toolkit"),
            .kernel_hash = db_text(rows, "kernel_hash"),
            .gpufarm_version = db_text(rows, "gpufarm_version"),
            .slot = db_text(rows, "slot"),
            .index = db_text(rows, "index"),
            .job = db_text(rows, "job"),
            .properties = read_fields(reader, rows, "properties"),
            .tags = read_fields(reader, rows, "tags"),
            .labels = read_fields(reader, rows, "labels"),
            .recorded = db_boolean(rows, "recorded"),
            .excluded = db_text(rows, "excluded"),
        };
        g_hash_table_insert(reader->runs, ID_KEY(run.id),
                            (gpointer)pool_add_run(reader->pool, &run));
    }
    if (rows && db_row_count(rows) < g_hash_table_size(ids))
        return fail(error, ERROR_UNAVAILABLE, "a run was pruned meanwhile; try again");
    return rows != NULL;
}

static const Point *read_point(ObservationReader *reader, DbRows *rows)
{
    gint64 id = db_integer(rows, "point_id");
    const Point *point = g_hash_table_lookup(reader->points, ID_KEY(id));
    if (point)
        return point;
    g_autoptr(Arena) arena = arena_new();
    point = pool_point(reader->pool,
                       &(Point){db_text(rows, "benchmark"), db_text(rows, "version"),
                                db_fields(rows, "params", arena)},
                       NULL);
    g_hash_table_insert(reader->points, ID_KEY(id), (gpointer)point);
    return point;
}

/* `ids` is NULL for all. */
static gboolean load_layouts(ObservationReader *reader, GHashTable *ids, GError **error)
{
    if (ids && g_hash_table_size(ids) == 0)
        return TRUE;
    g_autofree char *array = ids ? db_integer_set(ids) : NULL;
    g_autoptr(DbRows) rows = db_select(reader->db, "load_layouts", DB_ARGS(array), error);
    while (rows && db_next(rows)) {
        gpointer id = ID_KEY(db_integer(rows, "layout_id"));
        if (!g_hash_table_contains(reader->layouts, id))
            g_hash_table_insert(reader->layouts, id, g_new0(Layout, 1));
        Layout *layout = g_hash_table_lookup(reader->layouts, id);
        int slot = (int)db_integer(rows, "slot");
        layout->series[slot] = (Series){read_point(reader, rows), read_metric(reader, rows)};
        layout->slots |= slot_bit(slot);
    }
    return rows != NULL;
}

gboolean observation_reader_complete_blocks(ObservationReader *reader, GPtrArray *blocks,
                                            GError **error)
{
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) layouts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < blocks->len; i++) {
        const Block *block = blocks->pdata[i];
        want_run(reader, block->run_id, runs);
        /* A layout may have gained a series since it was read. */
        const Layout *layout = g_hash_table_lookup(reader->layouts, ID_KEY(block->layout_id));
        if (!layout || block->slots & ~layout->slots)
            g_hash_table_add(layouts, ID_KEY(block->layout_id));
    }
    if (!load_runs(reader, runs, error) || !load_layouts(reader, layouts, error))
        return FALSE;
    for (guint i = 0; i < blocks->len; i++) {
        Block *block = blocks->pdata[i];
        block->run = g_hash_table_lookup(reader->runs, ID_KEY(block->run_id));
        block->layout = g_hash_table_lookup(reader->layouts, ID_KEY(block->layout_id));
    }
    return TRUE;
}

GPtrArray *observation_reader_read_blocks(ObservationReader *reader, DbRows *rows, GError **error)
{
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
    blocks_read(rows, reader->pool, blocks);
    return observation_reader_complete_blocks(reader, blocks, error) ? g_steal_pointer(&blocks)
                                                                     : NULL;
}

gboolean observation_reader_add_gaps(ObservationReader *reader, DbRows *rows, GArray *gaps,
                                     GError **error)
{
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    while (db_next(rows))
        want_run(reader, db_integer(rows, "run_id"), runs);
    if (!load_runs(reader, runs, error))
        return FALSE;
    while (db_next(rows)) {
        Observation gap = {
            .run = g_hash_table_lookup(reader->runs, ID_KEY(db_integer(rows, "run_id"))),
            .time_us = db_time(rows, "time"),
            .status = g_str_equal(db_text(rows, "status"), "failed") ? FAILED : UNSUPPORTED,
            .reason = pool_text(reader->pool, db_text(rows, "reason")),
            .point = read_point(reader, rows),
        };
        g_array_append_val(gaps, gap);
    }
    return TRUE;
}

gboolean observation_reader_add_facts(ObservationReader *reader, GPtrArray *figures, GError **error)
{
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    gint64 first_us = G_MAXINT64, last_us = 0;
    for (guint i = 0; i < figures->len; i++) {
        Observation *figure = figures->pdata[i];
        g_hash_table_add(runs, ID_KEY(figure->run->id));
        g_hash_table_insert(by_id, ID_KEY(figure->id), figure);
        first_us = MIN(first_us, figure->time_us);
        last_us = MAX(last_us, figure->time_us);
    }
    g_autofree char *run_ids = db_integer_set(runs);
    g_autoptr(DbRows) rows =
        db_select(reader->db, "load_facts",
                  DB_ARGS(run_ids, DB_INTEGER(first_us), DB_INTEGER(last_us)), error);
    while (rows && db_next(rows))
        block_give_facts(rows, by_id, reader->pool);
    return rows != NULL;
}

static gboolean load_varied_runs(ObservationReader *reader, GError **error)
{
    g_autoptr(DbRows) rows = db_select(reader->db, "list_varied_runs", DB_NO_ARGS, error);
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    while (rows && db_next(rows))
        want_run(reader, db_integer(rows, "id"), runs);
    return rows && load_runs(reader, runs, error);
}

gboolean observation_reader_visit_variety(ObservationReader *reader, ObservationVisitor visit,
                                          gpointer data, GError **error)
{
    if (!load_varied_runs(reader, error) || !load_layouts(reader, NULL, error))
        return FALSE;
    g_autoptr(GArray) series = g_array_new(FALSE, FALSE, sizeof(Series));
    GHashTableIter iter;
    gpointer value;
    g_hash_table_iter_init(&iter, reader->layouts);
    while (g_hash_table_iter_next(&iter, NULL, &value))
        for (guint64 left = ((Layout *)value)->slots; left; left &= left - 1)
            g_array_append_val(series, ((Layout *)value)->series[__builtin_ctzll(left)]);
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_hash_table_iter_init(&iter, reader->runs);
    while (g_hash_table_iter_next(&iter, NULL, &value))
        g_ptr_array_add(runs, value);

    for (guint i = 0; runs->len && series->len && i < MAX(runs->len, series->len); i++) {
        Series one = g_array_index(series, Series, i % series->len);
        Observation pair = {runs->pdata[i % runs->len], one.point, .status = MEASURED,
                            .metric = one.metric};
        if (!visit(&pair, data, error))
            return FALSE;
    }
    return TRUE;
}
