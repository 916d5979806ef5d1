/* The routes that list runs, take them out of verdicts, and put them back. */
#include "base/error.h"
#include "coordinator/routes/filters.h"
#include "coordinator/routes/replies.h"

#include <string.h>

enum { MAX_REASON_BYTES = 1000, SHORTEST_PREFIX = 8 };

json_t *handle_runs(const Call *call, GError **error)
{
    gboolean excluded;
    if (!argument_flag(call->arguments, "excluded", &excluded, error))
        return NULL;
    g_autofree char *filter = argument_filter(call, error);
    if (!filter)
        return NULL;
    return reply_page(call, "list_runs", DB_ARGS(filter, DB_BOOLEAN(excluded)), error);
}

static gboolean add_run(Db *db, const char *prefix, GArray *ids, GError **error)
{
    char lowest[] = "00000000-0000-0000-0000-000000000000";
    char highest[] = "ffffffff-ffff-ffff-ffff-ffffffffffff";
    gsize length = strlen(prefix);
    memcpy(lowest, prefix, MIN(length, sizeof lowest - 1));
    memcpy(highest, prefix, MIN(length, sizeof highest - 1));
    if (length < SHORTEST_PREFIX || length >= sizeof lowest || !g_uuid_string_is_valid(lowest))
        return fail(error, ERROR_INPUT,
                    "'%.80s' is not a run's UUID, or its first %d characters; for a number, give "
                    "--result or --job",
                    prefix, SHORTEST_PREFIX);
    g_autoptr(DbRows) found = db_select(db, "find_runs", DB_ARGS(lowest, highest, NULL), error);
    if (!found)
        return FALSE;
    if (db_row_count(found) > 1)
        return fail(error, ERROR_INPUT, "several runs start with %s; give more of the UUID",
                    prefix);
    if (!db_next(found))
        return fail(error, ERROR_NOT_FOUND, "there is no run %s", prefix);
    gint64 run_id = db_integer(found, "id");
    g_array_append_val(ids, run_id);
    return TRUE;
}

static gboolean add_run_of_result(Db *db, const char *id, GArray *ids, GError **error)
{
    if (!argument_parse_integer("result", id, 1, G_MAXINT64, NULL, error))
        return FALSE;
    g_autoptr(DbRows) found = db_select(db, "find_runs", DB_ARGS(NULL, NULL, id), error);
    if (!found)
        return FALSE;
    if (!db_next(found))
        return fail(error, ERROR_NOT_FOUND, "there is no result %s", id);
    gint64 run_id = db_integer(found, "id");
    g_array_append_val(ids, run_id);
    return TRUE;
}

static gboolean add_named_runs(const Call *call, GArray *ids, GError **error)
{
    for (const char *const *run = argument_values(call->arguments, "run"); *run; run++)
        if (!add_run(call->db, *run, ids, error))
            return FALSE;
    for (const char *const *id = argument_values(call->arguments, "result"); *id; id++)
        if (!add_run_of_result(call->db, *id, ids, error))
            return FALSE;
    /* With only a host or a device, one mistake could exclude years of history. */
    return (ids->len > 0) != (argument_text(call->arguments, "job") != NULL) ||
           fail(error, ERROR_INPUT, "name either runs, by their UUIDs or --result, or a --job");
}

static json_t *mark_runs(const Call *call, const char *reason, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(gint64));
    if (!add_named_runs(call, ids, error))
        return NULL;
    g_autofree char *filter = argument_filter(call, error);
    if (!filter)
        return NULL;
    g_autofree char *named = ids->len > 0 ? db_integer_array(ids) : NULL;
    g_autoptr(json_t) rows =
        db_rows_as_json(call->db, "mark_runs", DB_ARGS(filter, named, reason), error);
    if (json_array_size(rows) > 0)
        return json_pack("{s:O}", "rows", rows);
    if (rows)
        fail(error, ERROR_NOT_FOUND, "no run matches");
    return NULL;
}

json_t *handle_exclude(const Call *call, GError **error)
{
    const char *given = argument_text(call->arguments, "reason");
    g_autofree char *reason = g_strstrip(g_strdup(given ? given : ""));
    if (*reason && strlen(reason) <= MAX_REASON_BYTES)
        return mark_runs(call, reason, error);
    fail(error, ERROR_INPUT, "--reason: say why, in 1 to %d bytes", MAX_REASON_BYTES);
    return NULL;
}

json_t *handle_restore(const Call *call, GError **error)
{
    return mark_runs(call, NULL, error);
}
