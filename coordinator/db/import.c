#include "coordinator/db/import.h"

#include "base/error.h"
#include "base/message_json.h"
#include "coordinator/db/block_store.h"
#include "coordinator/db/code.h"
#include "coordinator/db/contents.h"
#include "coordinator/db/end_readings.h"
#include "coordinator/db/gaps.h"
#include "coordinator/db/series.h"

/* Each try after the first follows another import of the same figures. */
enum { MOST_TRIES = 5 };

typedef struct {
    Db *db;
    ImportProgress *progress;
    PendingSeries *pending;
    GHashTable *prepared; /* the devices' UUIDs and kernels' hashes that are stored by now */
    GHashTable *device_ids;
    IdRanges *own_ids;
    ImportCounts *counts;
} Import;

static gboolean begin(Db *db, GError **error)
{
    if (!db_begin(db, error))
        return FALSE;
    return db_script(db, db_query_text("begin_import"), error) || db_finish(db, FALSE, NULL);
}

static gboolean store_devices_and_kernels(const Import *import, const GPtrArray *runs,
                                          GError **error)
{
    g_autoptr(GPtrArray) bringing = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        Pb__Run *run = ((StagedRun *)runs->pdata[i])->message;
        char *name = g_strjoin(" ", run->device->uuid, run->kernel ? run->kernel_hash : NULL, NULL);
        if (g_hash_table_add(import->prepared, name))
            g_ptr_array_add(bringing, run);
    }
    if (bringing->len == 0)
        return TRUE;
    g_autofree char *text = messages_to_text(bringing->pdata, bringing->len);
    if (!db_run(import->db, "store_devices", DB_ARGS(text), error))
        return FALSE;
    return db_run(import->db, "import_kernels", DB_ARGS(text), error);
}

static gboolean add_shared_rows(const Import *import, Batch *batch, const GPtrArray *runs,
                                GError **error)
{
    if (!store_devices_and_kernels(import, runs, error))
        return FALSE;
    if (!code_store(import->db, batch, error))
        return FALSE;
    if (!series_resolve(import->db, batch, import->pending, error))
        return FALSE;
    return blocks_add_months(import->db, batch, error);
}

static gboolean prepare_batch(Batch *batch, const GPtrArray *runs, gpointer data, GError **error)
{
    const Import *import = data;
    if (!begin(import->db, error))
        return FALSE;
    if (!db_finish(import->db, add_shared_rows(import, batch, runs, error), error))
        return FALSE;
    return import_progress_advance(import->progress, batch->arrivals->len, error);
}

/* Gathers the ids of those that are new. */
static gboolean add_runs(Db *db, const GPtrArray *runs, GHashTable *new_ids, GError **error)
{
    g_autoptr(GPtrArray) messages = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_add(messages, ((StagedRun *)runs->pdata[i])->message);
    g_autofree char *text = messages_to_text(messages->pdata, messages->len);
    g_autoptr(DbRows) added = db_select(db, "import_runs", DB_ARGS(text), error);
    while (added && db_next(added))
        g_hash_table_add(new_ids, GSIZE_TO_POINTER(db_integer(added, "id")));
    return added != NULL;
}

static DbRows *find_runs(Db *db, const GPtrArray *runs, GError **error)
{
    g_autoptr(GString) uuids = g_string_new("{");
    for (guint i = 0; i < runs->len; i++)
        g_string_append_printf(uuids, "%s%s", i ? "," : "",
                               ((StagedRun *)runs->pdata[i])->message->id);
    return db_select(db, "find_imported_runs", DB_ARGS(g_string_append_c(uuids, '}')->str), error);
}

static gboolean store_runs(const Import *import, Batch *batch, const GPtrArray *runs,
                           GHashTable *new_ids, GError **error)
{
    if (!add_runs(import->db, runs, new_ids, error))
        return FALSE;
    g_autoptr(DbRows) found = find_runs(import->db, runs, error);
    if (found && db_row_count(found) < runs->len)
        return fail(error, ERROR_UNAVAILABLE, "a run was pruned meanwhile; try again");
    for (guint i = 0; found && db_next(found); i++) {
        StagedRun *run = runs->pdata[i];
        if (!g_str_equal(db_text(found, "device"), run->message->device->uuid)) {
            batch->bad_line = run->line;
            return fail(error, ERROR_INPUT, "the run %s is already stored, for another device",
                        run->message->id);
        }
        gint64 id = db_integer(found, "id"), device_id = db_integer(found, "device_id");
        run->stored =
            (StoredRun){id, device_id, g_hash_table_contains(new_ids, GSIZE_TO_POINTER(id))};
        g_hash_table_add(import->device_ids, GSIZE_TO_POINTER(device_id));
        if (!run->stored.is_new && !end_readings_store(import->db, run->message, NULL, error))
            return FALSE;
    }
    return found != NULL;
}

static gboolean store_batch(Batch *batch, const GPtrArray *runs, gpointer data, GError **error)
{
    const Import *import = data;
    Db *db = import->db;
    g_autoptr(GHashTable) new_runs = g_hash_table_new(NULL, NULL);
    if (!store_runs(import, batch, runs, new_runs, error))
        return FALSE;
    if (!series_resolve(db, batch, import->pending, error))
        return FALSE;
    if (!known_figures_remove(db, batch, import->own_ids, import->counts, error))
        return FALSE;
    /* `prune` may have dropped a month since the import checked. */
    if (!blocks_add_months(db, batch, error))
        return FALSE;
    if (!gaps_store(db, batch, error) || !blocks_store(db, batch, import->own_ids, error))
        return FALSE;
    g_autofree char *new_run_ids = db_integer_set(new_runs);
    if (!contents_store(db, batch, error) ||
        !db_run(db, "drop_empty_runs", DB_ARGS(new_run_ids), error))
        return FALSE;
    return import_progress_advance(import->progress, batch->arrivals->len, error);
}

/* Imports do not see each other's figures until they commit. The later of two that have some in
 * common starts again, and then finds those known. */
static gboolean check_overtaken(const Import *import, gint64 settled_id, gboolean *overtaken,
                                GError **error)
{
    if (!db_run(import->db, "lock_import_commits", DB_NO_ARGS, error))
        return FALSE;
    g_autofree char *devices = db_integer_set(import->device_ids);
    g_autofree char *own_ids = db_integer_array(import->own_ids);
    g_autoptr(DbRows) doubled =
        db_select_one(import->db, "find_doubled_figure",
                      DB_ARGS(DB_INTEGER(settled_id), devices, own_ids), error);
    if (!doubled)
        return FALSE;
    *overtaken = db_boolean(doubled, "found");
    return *overtaken || pending_series_establish(import->db, import->pending, overtaken, error);
}

static gboolean store_all(Import *import, Staging *staging, gsize *bad_line, gboolean *overtaken,
                          GError **error)
{
    g_autoptr(DbRows) settled = db_select_one(import->db, "settled_id", DB_NO_ARGS, error);
    if (!settled || !staging_read(staging, store_batch, import, bad_line, error))
        return FALSE;
    return check_overtaken(import, db_integer(settled, "id"), overtaken, error) && !*overtaken;
}

/* Sets no error if it is `overtaken`. */
static gboolean try_import(Db *db, Staging *staging, ImportProgress *progress, ImportCounts *counts,
                           gsize *bad_line, gboolean *overtaken, GError **error)
{
    g_autoptr(PendingSeries) pending = pending_series_new();
    g_autoptr(GHashTable) prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) device_ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) own_ids = g_array_new(FALSE, FALSE, sizeof(gint64));
    Import import = {db, progress, pending, prepared, device_ids, own_ids, counts};
    *counts = (ImportCounts){0};
    *overtaken = FALSE;

    if (!import_progress_begin(progress, "checking", staging_count(staging), error))
        return FALSE;
    if (!staging_read(staging, prepare_batch, &import, bad_line, error))
        return FALSE;
    if (!import_progress_begin(progress, "storing", staging_count(staging), error))
        return FALSE;
    if (!begin(db, error))
        return FALSE;
    return db_finish(db, store_all(&import, staging, bad_line, overtaken, error), error);
}

gboolean import_store(Db *db, Staging *staging, ImportProgress *progress, ImportCounts *counts,
                      gsize *bad_line, GError **error)
{
    gboolean overtaken = TRUE;
    for (int tries = 0; overtaken && tries < MOST_TRIES; tries++)
        if (try_import(db, staging, progress, counts, bad_line, &overtaken, error))
            return TRUE;
    return overtaken && fail(error, ERROR_UNAVAILABLE,
                             "other imports keep storing the same figures; try again later");
}
