/* GET /api/v1/export: streams a result file, or CSV. It reads a page at a time, with no transaction
 * around them: a snapshot held for a whole export would keep the queue from being vacuumed. */
#include "base/text.h"
#include "base/units.h"
#include "catalogue/code.h"
#include "coordinator/db/code.h"
#include "coordinator/routes/filters.h"
#include "formats/csv/write.h"
#include "record/result_file.h"

enum { PAGE_RESULTS = 500, PAGE_BYTES = 8 * MiB };

typedef enum { EXPORT_JSONL, EXPORT_CSV } ExportFormat;
static const char *const FORMATS[] = {"jsonl", "csv", NULL};
static const char *const CONTENT_TYPES[] = {"application/x-ndjson", "text/csv; charset=utf-8"};

typedef struct {
    Stream stream;
    ExportFormat format;
    char *filter;
    gboolean started, run_written, ended;
    gint64 written;                   /* results, or rows of CSV */
    gint64 run_id, first_us, last_us; /* the times of its results */
    Arena *run_arena;
    const Pb__Run *run;
    GHashTable *code_written; /* the ids, of this run */
    /* The last result of the run's last page. A time of 0 stands for a run with no page left. */
    gint64 after_time_us, after_point_id;
} Export;

static void append_result(Export *export, const Pb__Run *run, const Pb__Result *result,
                          GString *text)
{
    if (export->format == EXPORT_CSV) {
        csv_append_result(text, run, result, &export->written);
        return;
    }
    if (!export->run_written)
        result_file_append_run(text, run);
    export->run_written = TRUE;
    result_file_append_result(text, result);
    export->written++;
}

static void append_end(Export *export, GString *text)
{
    if (export->format == EXPORT_CSV)
        csv_append_end(text, export->written);
    else
        result_file_append_end(text, export->written);
    export->ended = TRUE;
}

static gboolean attach_code(const Export *export, Db *db, Arena *arena, Pb__Result *result,
                            GError **error)
{
    const char *id = export->format == EXPORT_JSONL ? code_id_of(result) : NULL;
    if (!id || !g_hash_table_add(export->code_written, g_strdup(id)))
        return TRUE;
    return code_load(db, id, arena, &result->code, error);
}

static gboolean append_page(Export *export, Db *db, GString *text, GError **error)
{
    g_autofree char *after =
        export->after_time_us ? time_format(export->after_time_us) : g_strdup("-infinity");
    g_autofree char *first = time_format(export->first_us);
    g_autofree char *last = time_format(export->last_us);
    g_autoptr(DbRows) rows = db_select(db, "export_results",
                                       DB_ARGS(export->filter, DB_INTEGER(export->run_id), after,
                                               DB_INTEGER(export->after_point_id),
                                               DB_INTEGER(PAGE_RESULTS), first, last),
                                       error);
    if (!rows)
        return FALSE;
    g_autoptr(Arena) arena = arena_new();
    gboolean has_more = FALSE;
    while (db_next(rows)) {
        if (text->len > PAGE_BYTES)
            return TRUE;
        Pb__Result *result = db_message(rows, "result", arena, &pb__result__descriptor, error);
        if (!result || !attach_code(export, db, arena, result, error))
            return FALSE;
        append_result(export, export->run, result, text);
        export->after_time_us = db_time(rows, "time");
        export->after_point_id = db_integer(rows, "point_id");
        has_more = db_boolean(rows, "has_more");
    }
    if (!has_more)
        export->after_time_us = export->after_point_id = 0;
    return TRUE;
}

/* Leaves `run` NULL after the last. */
static gboolean load_next_run(Export *export, Db *db, GError **error)
{
    g_autoptr(DbRows) row = db_select(db, "export_next_run",
                                      DB_ARGS(export->filter, DB_INTEGER(export->run_id)), error);
    if (!row)
        return FALSE;
    g_clear_pointer(&export->run_arena, arena_free);
    export->run = NULL;
    export->run_written = FALSE;
    g_hash_table_remove_all(export->code_written);
    if (!db_next(row))
        return TRUE;
    export->run_id = db_integer(row, "id");
    export->first_us = db_time(row, "first_time");
    export->last_us = db_time(row, "last_time");
    export->run_arena = arena_new();
    export->run = db_message(row, "run", export->run_arena, &pb__run__descriptor, error);
    return export->run != NULL;
}

static gboolean next(Stream *stream, Db *db, GString *text, GError **error)
{
    Export *export = (Export *)stream;
    if (!export->started && export->format == EXPORT_JSONL)
        result_file_append_header(text);
    export->started = TRUE;

    /* The header alone is no page: a busy farm should refuse an export, and not break it off. */
    gsize header_size = text->len;
    while (text->len == header_size && !export->ended) {
        if (!export->after_time_us && !load_next_run(export, db, error))
            return FALSE;
        if (!export->run)
            append_end(export, text);
        else if (!append_page(export, db, text, error))
            return FALSE;
    }
    return TRUE;
}

static void export_free(Stream *stream)
{
    Export *export = (Export *)stream;
    g_clear_pointer(&export->run_arena, arena_free);
    g_hash_table_unref(export->code_written);
    g_free(export->filter);
    g_free(export);
}

Stream *open_export(const Call *call, GError **error)
{
    const char *name = argument_text(call->arguments, "format");
    int format = name ? text_lookup("format", name, FORMATS, error) : 0;
    char *filter = format >= 0 ? argument_filter(call, error) : NULL;
    if (!filter)
        return NULL;
    Export *export = g_new(Export, 1);
    *export =
        (Export){{next, export_free, CONTENT_TYPES[format]},
                 format,
                 filter,
                 .code_written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return &export->stream;
}
