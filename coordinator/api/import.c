/* POST /api/v1/import: stores a file of results, all or nothing. */
#include "common/error.h"
#include "common/message_json.h"
#include "common/record.h"
#include "coordinator/api/arguments.h"
#include "coordinator/db/store.h"
#include "formats/formats.h"

enum { BATCH_RESULTS = 500, MOST_HELD_BYTES = 2 * MiB };

typedef struct {
    Db *db;
    Source source;
    gboolean recorded;
    /* What is not yet stored: for each run, the run, results and their lines. A sorted spreadsheet
     * changes run with every row, and storing row by row would be slow. */
    json_t *batches;
    gsize held_bytes;
    ImportCounts counts;
} Import;

static gboolean flush(Import *import, GError **error)
{
    const char *key;
    const json_t *batch;
    json_object_foreach (import->batches, key, batch) {
        gsize culprit = 0;
        if (!store_imported(import->db, json_object_get(batch, "run"),
                            json_object_get(batch, "results"), &import->counts, &culprit, error)) {
            const json_t *line = json_array_get(json_object_get(batch, "lines"), culprit);
            return source_fail_at(&import->source, json_integer_value(line), error);
        }
    }
    json_object_clear(import->batches);
    import->held_bytes = 0;
    return TRUE;
}

static json_t *run_to_store(const Import *import, const Pb__Run *run)
{
    json_t *json = message_to_json(&run->base);
    if (import->recorded)
        json_object_set_new(json, "recorded", json_true());
    if (!run->host)
        json_object_set_new(json, "host", json_string(import->source.host));
    return json;
}

static gboolean add_result(const Pb__Run *run, const Pb__Result *result, gsize line, gpointer data,
                           GError **error)
{
    Import *import = data;
    g_autofree char *key = g_strconcat(run->id, run->device->uuid, NULL);
    json_t *batch = json_member(import->batches, key, json_object);
    if (!json_object_get(batch, "run")) {
        json_object_set_new(batch, "run", run_to_store(import, run));
        import->held_bytes += pb__run__get_packed_size(run);
    }
    json_t *results = json_member(batch, "results", json_array);
    json_array_append_new(results, message_to_json(&result->base));
    json_array_append_new(json_member(batch, "lines", json_array), json_integer((json_int_t)line));
    import->held_bytes += pb__result__get_packed_size(result);
    return (json_array_size(results) < BATCH_RESULTS && import->held_bytes < MOST_HELD_BYTES) ||
           flush(import, error);
}

static gboolean read_time(const char *text, gint64 *time_us, GError **error)
{
    if (!text)
        return TRUE;
    /* An age such as 7d would differ at the next import. Counted from 1970, it is refused. */
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = time_parse(text, epoch, NULL);
    *time_us = time ? g_date_time_difference(time, epoch) : 0;
    return record_time_is_plausible(*time_us) ||
           fail(error, ERROR_INPUT,
                "time: '%.80s' should be like 2026-03-01 or 2026-03-01T14:00:00Z, in the years "
                "2000 to 2199",
                text);
}

json_t *handle_import(const Call *call, GError **error)
{
    const char *name = argument_text(call, "source");
    g_autoptr(json_t) batches = json_object();
    Import import = {
        .db = call->db,
        .source = {.name = name ? name : "body",
                   .model = argument_text(call, "model"),
                   .host = argument_text(call, "host"),
                   .devices = json_object_get(call->arguments, "device"),
                   .decimal = argument_text(call, "decimal"),
                   .dates = argument_text(call, "dates")},
        .batches = batches,
    };
    if (!argument_flag(call, "recorded", &import.recorded, error) ||
        !read_time(argument_text(call, "time"), &import.source.time_us, error) ||
        !db_begin(call->db, error))
        return NULL;
    gboolean ok = db_run(call->db, "lock_imports", DB_NO_ARGS, error) &&
                  formats_read(call->body, &import.source, add_result, &import, error) &&
                  flush(&import, error);
    if (!db_finish(call->db, ok, error))
        return NULL;
    return json_pack("{s:I, s:I, s:I}", "added", (json_int_t)import.counts.added, "already_known",
                     (json_int_t)import.counts.already_known, "differing",
                     (json_int_t)import.counts.differing);
}
