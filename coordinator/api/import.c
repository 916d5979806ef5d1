/* POST /api/v1/import: stores a result file, all or nothing. */
#include "common/error.h"
#include "common/message_json.h"
#include "common/result_file.h"
#include "coordinator/api/arguments.h"
#include "coordinator/db/store.h"

enum { BATCH_RESULTS = 500 };

typedef struct {
    Db *db;
    const char *source;
    Origin origin;
    json_t *run, *batch;         /* results of that run that are not yet stored */
    gsize first_line, last_line; /* of the batch */
    gint64 figures, new_figures;
} Import;

static gboolean flush(Import *import, GError **error)
{
    gboolean ok = json_array_size(import->batch) == 0 ||
                  store_results(import->db, import->origin, import->run, import->batch,
                                &import->new_figures, error);
    json_array_clear(import->batch);
    if (import->first_line == import->last_line)
        return ok || fail_in(error, "%s:%zu", import->source, import->first_line);
    return ok ||
           fail_in(error, "%s:%zu-%zu", import->source, import->first_line, import->last_line);
}

static gboolean add_result(const Pb__Run *run, const Pb__Result *result, gsize line, gpointer data,
                           GError **error)
{
    Import *import = data;
    gboolean new_run = g_strcmp0(run->id, json_text_at(import->run, "id")) != 0 ||
                       g_strcmp0(run->device->uuid,
                                 json_text_at(json_object_get(import->run, "device"), "uuid")) != 0;
    if ((new_run || json_array_size(import->batch) == BATCH_RESULTS) && !flush(import, error))
        return FALSE;
    if (new_run) {
        json_decref(import->run);
        import->run = message_to_json(&run->base);
    }
    if (json_array_size(import->batch) == 0)
        import->first_line = line;
    import->last_line = line;
    json_array_append_new(import->batch, message_to_json(&result->base));
    import->figures += (gint64)result->n_figures;
    return TRUE;
}

json_t *handle_import(const Call *call, GError **error)
{
    const char *source = argument_text(call, "source");
    g_autoptr(json_t) batch = json_array();
    Import import = {.db = call->db, .source = source ? source : "body", .batch = batch};
    if (!argument_flag(call, "recorded", &import.origin.recorded, error) ||
        !db_begin(call->db, error))
        return NULL;
    gboolean ok = db_run(call->db, "lock_imports", DB_NO_ARGS, error) &&
                  result_file_read(call->body, import.source, add_result, &import, error) &&
                  flush(&import, error);
    json_decref(import.run);
    if (!db_finish(call->db, ok, error))
        return NULL;
    return json_pack("{s:I, s:I}", "added", (json_int_t)import.new_figures, "already_known",
                     (json_int_t)(import.figures - import.new_figures));
}
