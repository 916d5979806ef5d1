#include "coordinator/db/farm_source.h"

#include "base/compare.h"
#include "base/json.h"
#include "coordinator/db/farm_context.h"
#include "coordinator/db/filter_json.h"
#include "coordinator/db/observation_reader.h"
#include "coordinator/db/point_order.h"

enum { MOST_BLOCKS_AT_ONCE = 1000, BLOCKS_A_FETCH = 4000 /* as in fetch_blocks.sql */ };

typedef struct {
    ObservationSource source;
    Db *db;
    ObservationReader *reader;
    gboolean has_snapshot;
    /* The rows of choose_runs.sql, which a census leaves for the query after it, and its arguments.
     */
    DbRows *chosen;
    char *chosen_for;
} FarmSource;

static gboolean take_snapshot(FarmSource *farm, GError **error)
{
    if (farm->has_snapshot)
        return TRUE;
    farm->has_snapshot = db_begin(farm->db, error);
    if (!farm->has_snapshot)
        return FALSE;
    return db_script(farm->db, db_query_text("begin_verdict"), error);
}

/* The dimensions by which the reader tells runs apart: its grouping, and each filter with several
 * values, since it says which of those matched nothing. */
static char *dimensions_apart(const PointQuery *query)
{
    g_autoptr(json_t) apart = json_object();
    for (int i = 0; i < DIMENSION_COUNT; i++) {
        const Dimension *dimension = &DIMENSIONS[i];
        const Condition *condition = query->filter->conditions[i];
        if (!dimension_is_of_run(dimension))
            continue;
        if (condition && condition->values[1])
            json_put_text(apart, dimension->name, NULL);
        else if (dimension == query->by)
            json_put_text(apart, dimension->name, query->key);
    }
    return json_to_text(apart);
}

static gboolean choose_runs(FarmSource *farm, const PointQuery *query, const char *filter,
                            GError **error)
{
    g_autofree char *apart = dimensions_apart(query);
    /* Two periods are no dimension, and part a run's figures. */
    const char *newest = DB_INTEGER(query->by ? query->newest : 0);
    g_autofree char *before = g_steal_pointer(&farm->chosen_for);
    g_autofree char *arguments = g_strjoin(" ", filter, newest, apart, NULL);
    if (!query->is_census && g_strcmp0(arguments, before) == 0)
        return TRUE;
    g_clear_pointer(&farm->chosen, db_rows_free);
    if (!observation_reader_load_metrics(farm->reader, filter, error))
        return FALSE;
    farm->chosen = db_select(farm->db, "choose_runs",
                             DB_ARGS(filter, newest, apart, DB_BOOLEAN(query->is_census),
                                     DB_BOOLEAN(query->with_oldest)),
                             error);
    if (farm->chosen && query->is_census)
        farm->chosen_for = g_steal_pointer(&arguments);
    return farm->chosen != NULL;
}

/* Of the benchmark at hand. */
static const char *chosen_ids(const FarmSource *farm, const PointQuery *query)
{
    return db_text(farm->chosen, query->is_census ? "census_ids" : "run_ids");
}

/* Moves on to the next benchmark, if there is one, and asks for its blocks. */
static gboolean open_next(const FarmSource *farm, const PointQuery *query, const char *filter,
                          GError **error)
{
    DbRows *chosen = farm->chosen;
    if (!db_next(chosen))
        return TRUE;
    const char *first_time = db_text(chosen, query->is_census ? "census_first_time" : "first_time");
    if (!db_run(farm->db, "open_blocks",
                DB_ARGS(filter, db_text(chosen, "benchmark"), chosen_ids(farm, query), first_time,
                        db_text(chosen, "last_time")),
                error))
        return FALSE;
    return db_start(farm->db, "fetch_blocks", DB_NO_ARGS, error);
}

static gboolean collect_blocks(const FarmSource *farm, GPtrArray *blocks, GError **error)
{
    for (gboolean more = TRUE; more;) {
        g_autoptr(DbRows) rows = db_collect(farm->db, error);
        if (!rows)
            return FALSE;
        more = db_row_count(rows) == BLOCKS_A_FETCH;
        if (more && !db_start(farm->db, "fetch_blocks", DB_NO_ARGS, error))
            return FALSE;
        blocks_read(rows, farm->source.pool, blocks);
    }
    if (!db_run(farm->db, "close_blocks", DB_NO_ARGS, error))
        return FALSE;
    return observation_reader_complete_blocks(farm->reader, blocks, error);
}

static gboolean read_gaps(const FarmSource *farm, const PointQuery *query, const char *filter,
                          GArray *gaps, GError **error)
{
    g_autoptr(DbRows) rows = db_select(
        farm->db, "list_gaps",
        DB_ARGS(filter, db_text(farm->chosen, "benchmark"), chosen_ids(farm, query)), error);
    return rows && observation_reader_add_gaps(farm->reader, rows, gaps, error);
}

static gboolean read_points(ObservationSource *source, const PointQuery *query,
                            ObservationVisitor visit, gpointer data, GError **error)
{
    FarmSource *farm = (FarmSource *)source;
    g_autofree char *filter = filter_to_sql(query->filter);
    if (!take_snapshot(farm, error) || !choose_runs(farm, query, filter, error))
        return FALSE;
    if (!open_next(farm, query, filter, error))
        return FALSE;
    for (gsize i = 0; i < db_row_count(farm->chosen); i++) {
        g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(Observation));
        if (!collect_blocks(farm, blocks, error) || !read_gaps(farm, query, filter, gaps, error))
            return FALSE;
        /* The server reads the next benchmark while this one is judged. */
        if (!open_next(farm, query, filter, error))
            return FALSE;
        if (!visit_by_point(farm->db, blocks, gaps, query, source->pool, visit, data, error))
            return FALSE;
    }
    return TRUE;
}

static int by_id(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Observation *)a)->id, ((const Observation *)b)->id);
}

/* Adds the blocks' figures that the query asks for, and keeps the first of all. */
static void keep_first(GArray *figures, const GPtrArray *blocks, const FigureQuery *query)
{
    guint kept = figures->len;
    for (guint i = 0; i < blocks->len; i++)
        block_append_figures(blocks->pdata[i], figures);
    Observation *all = (Observation *)(gpointer)figures->data;
    for (guint i = kept; i < figures->len; i++)
        if (all[i].id > query->after_id && all[i].id <= query->last_id &&
            period_has(query->filter->period, all[i].time_us))
            all[kept++] = all[i];
    g_array_sort(g_array_set_size(figures, kept), by_id);
    g_array_set_size(figures, MIN(kept, query->limit));
}

/* Blocks' ids interleave. So once it has enough figures, it still reads those that reach back. */
static gboolean find_figures(const FarmSource *farm, const FigureQuery *query, GArray *figures,
                             GError **error)
{
    g_autofree char *filter = filter_to_sql(query->filter);
    gint64 after_id = query->after_id, last_id = MIN(query->last_id, G_MAXINT64 - BLOCK_ID_SPAN);
    for (gint64 most = MIN(query->limit, MOST_BLOCKS_AT_ONCE);; most = MOST_BLOCKS_AT_ONCE) {
        g_autoptr(DbRows) rows = db_select(
            farm->db, "list_blocks",
            DB_ARGS(filter, DB_INTEGER(after_id), DB_INTEGER(last_id), DB_INTEGER(most)), error);
        g_autoptr(GPtrArray) blocks =
            rows ? observation_reader_read_blocks(farm->reader, rows, error) : NULL;
        if (!blocks)
            return FALSE;
        keep_first(figures, blocks, query);
        gboolean has_enough = figures->len == query->limit;
        if (blocks->len == 0 || blocks->len < most || (has_enough && !query->in_order))
            return TRUE;
        after_id = ((const Block *)blocks->pdata[blocks->len - 1])->last_id;
        if (has_enough)
            last_id = g_array_index(figures, Observation, figures->len - 1).id;
    }
}

static gboolean read_figures(ObservationSource *source, const FigureQuery *query,
                             ObservationVisitor visit, gpointer data, GError **error)
{
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(Observation));
    if (!find_figures((FarmSource *)source, query, figures, error))
        return FALSE;
    for (guint i = 0; i < figures->len; i++)
        if (!visit(&g_array_index(figures, Observation, i), data, error))
            return FALSE;
    return TRUE;
}

static gboolean read_variety(ObservationSource *source, ObservationVisitor visit, gpointer data,
                             GError **error)
{
    return observation_reader_visit_variety(((FarmSource *)source)->reader, visit, data, error);
}

static gboolean add_facts(ObservationSource *source, GPtrArray *figures, GError **error)
{
    return observation_reader_add_facts(((FarmSource *)source)->reader, figures, error);
}

static void farm_source_free(ObservationSource *source)
{
    FarmSource *farm = (FarmSource *)source;
    if (farm->has_snapshot)
        db_finish(farm->db, FALSE, NULL);
    g_clear_pointer(&farm->chosen, db_rows_free);
    g_free(farm->chosen_for);
    observation_reader_free(farm->reader);
    pool_free(source->pool);
    g_free(farm);
}

ObservationSource *farm_source_new(Db *db)
{
    static const SourceMethods METHODS = {
        read_points,        read_figures,     read_variety,         add_facts,
        farm_read_readings, farm_read_fleet,  farm_read_slot_cards, farm_read_job_states,
        farm_read_baseline, farm_read_kernel, farm_source_free};
    ObservationPool *pool = pool_new();
    FarmSource *farm = g_new(FarmSource, 1);
    *farm = (FarmSource){{&METHODS, pool}, db, observation_reader_new(db, pool)};
    return &farm->source;
}

Db *farm_source_db(const ObservationSource *source)
{
    return ((const FarmSource *)source)->db;
}
