/* POST /api/v1/import stores a file of results, all or nothing. GET /api/v1/imports tells how far
 * each has come. */
#include "coordinator/db/import.h"
#include "base/error.h"
#include "base/units.h"
#include "coordinator/db/imported_cards.h"
#include "coordinator/routes/replies.h"
#include "formats/formats.h"
#include "record/rules.h"

typedef struct {
    Source source;
    gboolean recorded;
    Staging *staging;
    ImportProgress progress;
} Import;

static gboolean stage(const Pb__Run *run, const Pb__Result *result, gsize line, gpointer data,
                      GError **error)
{
    Import *import = data;
    Pb__Run own = *run;
    if (import->recorded)
        own.has_recorded = own.recorded = TRUE;
    if (!own.host)
        own.host = (char *)import->source.host;
    if (!staging_add(import->staging, &own, result, line, error))
        return FALSE;
    return import_progress_advance(&import->progress, result != NULL, error);
}

static gboolean read_and_store(const Call *call, Import *import, ImportCounts *counts,
                               GError **error)
{
    if (!import_progress_begin(&import->progress, "reading", 0, error))
        return FALSE;
    if (!formats_read(call->body, &import->source, stage, import, error))
        return FALSE;
    gsize bad_line = 0;
    if (import_store(call->db, import->staging, &import->progress, counts, &bad_line, error))
        return TRUE;
    return source_fail_at(&import->source, bad_line, error);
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
    const char *name = argument_text(call->arguments, "source");
    const char *const *devices = argument_values(call->arguments, "device");
    Import import = {
        .source = {.name = name ? name : "body",
                   .model = argument_text(call->arguments, "model"),
                   .host = argument_text(call->arguments, "host"),
                   .devices = devices,
                   .device_count = g_strv_length((GStrv)devices),
                   .decimal = argument_text(call->arguments, "decimal"),
                   .dates = argument_text(call->arguments, "dates"),
                   .buffer_size = argument_text(call->arguments, "buffer_size"),
                   .tags = argument_values(call->arguments, "tag"),
                   .labels = argument_values(call->arguments, "label"),
                   .identify_card = imported_card_identify,
                   .farm = call->db},
        .progress = {call->db, argument_text(call->arguments, "id")},
    };
    if (!import_progress_check_id(import.progress.id, error))
        return NULL;
    if (!argument_flag(call->arguments, "recorded", &import.recorded, error))
        return NULL;
    if (!argument_flag(call->arguments, "partial", &import.source.partial, error))
        return NULL;
    if (!read_time(argument_text(call->arguments, "time"), &import.source.time_us, error))
        return NULL;
    const char *format = argument_text(call->arguments, "as");
    if (format && !(import.source.reader = reader_find(format, error)))
        return NULL;
    g_autoptr(Staging) staging = staging_new(error);
    if (!staging)
        return NULL;
    import.staging = staging;
    ImportCounts counts;
    gboolean ok = read_and_store(call, &import, &counts, error);
    import_progress_end(&import.progress);
    if (!ok)
        return NULL;
    return json_pack("{s:I, s:I, s:I}", "added", (json_int_t)counts.added, "already_known",
                     (json_int_t)counts.already_known, "differing", (json_int_t)counts.differing);
}

json_t *handle_imports(const Call *call, GError **error)
{
    return reply_rows(call, "list_imports", DB_NO_ARGS, error);
}
