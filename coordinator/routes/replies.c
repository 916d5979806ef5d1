#include "coordinator/routes/replies.h"

#include "base/error.h"
#include "base/page.h"
#include "coordinator/db/farm_source.h"

json_t *reply_rows(const Call *call, const char *query, DbArgs args, GError **error)
{
    json_t *rows = db_rows_as_json(call->db, query, args, error);
    return rows ? json_pack("{s:o}", "rows", rows) : NULL;
}

static gpointer fail_not_found(const Call *call, const char *noun, GError **error)
{
    fail(error, ERROR_NOT_FOUND, "there is no %s %" G_GINT64_FORMAT, noun, call->path_id);
    return NULL;
}

json_t *reply_row(const Call *call, const char *noun, const char *query, DbArgs args,
                  GError **error)
{
    json_t *row = db_row_as_json(call->db, query, args, error);
    return json_is_null(row) ? fail_not_found(call, noun, error) : row;
}

DbRows *select_path_row(const Call *call, const char *noun, const char *query, GError **error)
{
    g_autoptr(DbRows) row = db_select(call->db, query, PATH_ID(call), error);
    if (row && !db_next(row))
        return fail_not_found(call, noun, error);
    return g_steal_pointer(&row);
}

json_t *reply_question(const Call *call, Question *answer, GError **error)
{
    g_autoptr(ObservationSource) farm = farm_source_new(call->db);
    return answer(farm, call->arguments, error);
}

json_t *reply_atomically(const Call *call, json_t *(*handle)(const Call *call, GError **error),
                         GError **error)
{
    g_autoptr(json_t) reply = db_begin(call->db, error) ? handle(call, error) : NULL;
    return db_finish(call->db, reply != NULL, error) ? g_steal_pointer(&reply) : NULL;
}

json_t *reply_page(const Call *call, const char *query, DbArgs args, GError **error)
{
    Page page;
    if (!page_parse(call->arguments, &page, error))
        return NULL;
    g_autofree const char **values = g_new(const char *, args.count + 2);
    for (int i = 0; i < args.count; i++)
        values[i] = args.values[i];
    values[args.count] = argument_text(call->arguments, "after");
    /* One row more tells whether there is a next page. */
    values[args.count + 1] = DB_INTEGER(page.limit + 1);
    json_t *rows = db_rows_as_json(call->db, query, (DbArgs){values, args.count + 2}, error);
    if (!rows)
        return NULL;
    gboolean more = json_array_remove(rows, page.limit) == 0;
    return json_pack("{s:o, s:O?}", "rows", rows, "next",
                     more ? json_object_get(json_array_get(rows, page.limit - 1), "id") : NULL);
}
