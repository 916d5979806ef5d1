#include "coordinator/db/store.h"

#include "analysis/report/derive.h"
#include "base/compare.h"
#include "base/error.h"
#include "base/message_json.h"
#include "coordinator/db/block_store.h"
#include "coordinator/db/code.h"
#include "coordinator/db/contents.h"
#include "coordinator/db/gaps.h"
#include "coordinator/db/observation_reader.h"
#include "coordinator/db/series.h"
#include "coordinator/db/task_outcomes.h"

gboolean store_run(Db *db, const Pb__Run *run, gint64 attempt, StoredRun *stored, GError **error)
{
    g_autofree char *text = message_to_text(&run->base);
    g_autoptr(DbRows) row =
        db_select(db, "store_run",
                  DB_ARGS(text, DB_INTEGER(attempt), DB_INTEGER_OR_NULL(stored->device_id)), error);
    if (!row)
        return FALSE;
    if (!db_next(row))
        return fail(error, ERROR_INPUT, "the run %s is already stored, for another attempt",
                    run->id);
    stored->id = db_integer(row, "id");
    return TRUE;
}

static gboolean store_figures(Db *db, const Batch *batch, GError **error)
{
    if (!blocks_add_months(db, batch, error) || !blocks_store(db, batch, NULL, error))
        return FALSE;
    return contents_store(db, batch, error);
}

gboolean store_run_and_gather(Db *db, const Pb__Report *report, gint64 run_id, Batch *batch,
                              GError **error)
{
    StoredRun *run = arena_alloc(batch->arena, sizeof *run);
    *run = (StoredRun){run_id, .attempt_id = report->attempt};
    if (!run_id && !store_run(db, report->run, report->attempt, run, error))
        return FALSE;
    for (gsize i = 0; i < report->n_results; i++)
        batch_add(batch, run, report->results[i], 0);
    return TRUE;
}

gboolean store_gathered(Db *db, Batch *batch, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    FOR_EACH_ARRIVAL (arrival, batch)
        if (runs->len == 0 || runs->pdata[runs->len - 1] != arrival->run)
            g_ptr_array_add(runs, (gpointer)arrival->run);
    if (runs->len == 0)
        return TRUE;
    g_autoptr(TaskOutcomes) outcomes = task_outcomes_load(db, runs, error);
    if (!outcomes || !code_store(db, batch, error))
        return FALSE;
    if (!series_resolve(db, batch, NULL, error))
        return FALSE;
    if (!task_outcomes_mark_known(outcomes, batch, error))
        return FALSE;
    if (!gaps_store(db, batch, error) || !store_figures(db, batch, error))
        return FALSE;
    return task_outcomes_store(db, outcomes, batch, error);
}

static int oldest_first(gconstpointer left, gconstpointer right)
{
    const Observation *a = left, *b = right;
    return a->time_us == b->time_us ? COMPARE(a->id, b->id) : COMPARE(a->time_us, b->time_us);
}

/* The figures that the attempt's task has measured, with their facts; none unless it is done. */
static gboolean read_task(Db *db, gint64 attempt, const char *benchmark, ObservationPool *pool,
                          GArray *figures, gint64 *device_id, GError **error)
{
    g_autoptr(ObservationReader) reader = observation_reader_new(db, pool);
    g_autoptr(DbRows) rows =
        db_select(db, "list_task_blocks", DB_ARGS(DB_INTEGER(attempt), benchmark), error);
    g_autoptr(GPtrArray) blocks = rows ? observation_reader_read_blocks(reader, rows, error) : NULL;
    if (!blocks)
        return FALSE;
    if (!db_next(rows))
        return TRUE;
    *device_id = db_integer(rows, "device_id");
    for (guint i = 0; i < blocks->len; i++)
        block_append_figures(blocks->pdata[i], figures);
    g_array_sort(figures, oldest_first);
    g_autoptr(GPtrArray) each = g_ptr_array_new();
    for (guint i = 0; i < figures->len; i++)
        g_ptr_array_add(each, &g_array_index(figures, Observation, i));
    return observation_reader_add_facts(reader, each, error);
}

gboolean store_beside_task(Db *db, Batch *batch, GError **error)
{
    if (!series_resolve(db, batch, NULL, error))
        return FALSE;
    if (!known_figures_remove(db, batch, NULL, &(ImportCounts){0}, error))
        return FALSE;
    if (!gaps_store(db, batch, error))
        return FALSE;
    return store_figures(db, batch, error);
}

gboolean store_derived(Db *db, gint64 attempt, const char *benchmark, GError **error)
{
    if (!report_derives_from(benchmark))
        return TRUE;
    g_autoptr(ObservationPool) pool = pool_new();
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(Observation));
    StoredRun run = {0};
    if (!read_task(db, attempt, benchmark, pool, figures, &run.device_id, error))
        return FALSE;
    if (figures->len == 0)
        return TRUE;
    /* With the run and time of the task's last result, so that doing this again adds nothing. */
    const Observation *last = &g_array_index(figures, Observation, figures->len - 1);
    run.id = last->run->id;
    g_auto(Batch) batch = batch_new();
    g_autoptr(GPtrArray) results = report_derive(batch.arena, figures, last->time_us);
    for (guint i = 0; i < results->len; i++)
        batch_add(&batch, &run, results->pdata[i], 0);
    if (results->len == 0)
        return TRUE;
    if (!db_savepoint(db, error))
        return FALSE;
    g_autoptr(GError) store_error = NULL;
    if (store_beside_task(db, &batch, &store_error))
        return TRUE;
    if (!db_roll_back_to_savepoint(db, store_error, error))
        return FALSE;
    g_warning("attempt %" G_GINT64_FORMAT " gets no derived figures: %s", attempt,
              store_error->message);
    return TRUE;
}
