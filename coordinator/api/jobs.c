/* The routes that follow jobs. */
#include "common/error.h"
#include "coordinator/api/arguments.h"

json_t *handle_jobs(const Call *call, GError **error)
{
    return query_page(call, "list_jobs", NULL, error);
}

json_t *handle_job(const Call *call, GError **error)
{
    json_t *job = db_row(call->db, "find_job", DB_ARGS(DB_INTEGER(call->path_id)), error);
    if (!json_is_null(job))
        return job;
    fail(error, ERROR_NOT_FOUND, "there is no job %" G_GINT64_FORMAT, call->path_id);
    return NULL;
}

json_t *handle_tasks(const Call *call, GError **error)
{
    DbArgs id = DB_ARGS(DB_INTEGER(call->path_id));
    g_autoptr(json_t) job = handle_job(call, error);
    g_autoptr(json_t) tasks = job ? db_rows(call->db, "list_tasks", id, error) : NULL;
    g_autoptr(json_t) unmeasured = tasks ? db_rows(call->db, "list_unmeasured", id, error) : NULL;
    if (!unmeasured)
        return NULL;
    json_object_set(job, "tasks", tasks);
    json_object_set(job, "unmeasured", unmeasured);
    return g_steal_pointer(&job);
}
