/* The routes that follow jobs, stop them and start them again. */
#include "base/api_options.h"
#include "base/arguments_json.h"
#include "base/error.h"
#include "base/text.h"
#include "coordinator/routes/admission.h"
#include "coordinator/routes/filters.h"
#include "coordinator/routes/new_job.h"
#include "coordinator/routes/replies.h"

json_t *handle_jobs(const Call *call, GError **error)
{
    static const char *const STATES[] = {"queued", "running", "done", "failed", "cancelled", NULL};
    for (const char *const *state = argument_values(call->arguments, "state"); *state; state++)
        if (text_lookup("state", *state, STATES, error) < 0)
            return NULL;
    g_autofree char *filter = argument_filter(call, error);
    if (!filter)
        return NULL;
    g_autoptr(json_t) arguments = arguments_to_json(call->arguments);
    g_autofree char *search = json_to_text(arguments);
    return reply_page(call, "list_jobs", DB_ARGS(filter, search), error);
}

/* Adds the columns of the query's one row. */
static gboolean add_columns(const Call *call, json_t *job, const char *query, GError **error)
{
    return json_object_update_new(job, db_row_as_json(call->db, query, PATH_ID(call), error)) == 0;
}

static gboolean add_rows(const Call *call, json_t *job, const char *key, const char *query,
                         DbArgs args, GError **error)
{
    return json_object_set_new(job, key, db_rows_as_json(call->db, query, args, error)) == 0;
}

json_t *handle_job(const Call *call, GError **error)
{
    g_autoptr(json_t) job = reply_row(call, "job", "find_job", PATH_ID(call), error);
    return job && add_columns(call, job, "list_obstacles", error) ? g_steal_pointer(&job) : NULL;
}

static Submission *find_submission(const Call *call, GError **error)
{
    g_autoptr(DbRows) job = select_path_row(call, "job", "find_submission", error);
    return job ? submission_from_text(db_text(job, "submission")) : NULL;
}

json_t *handle_job_spec(const Call *call, GError **error)
{
    g_autoptr(Submission) submission = find_submission(call, error);
    return submission ? submission_describe(submission) : NULL;
}

json_t *handle_tasks(const Call *call, GError **error)
{
    const char *id = DB_INTEGER(call->path_id);
    gint64 limit = G_MAXINT32;
    if (!argument_integer(call->arguments, "limit", 1, G_MAXINT32, &limit, error))
        return NULL;
    g_autoptr(json_t) job = handle_job(call, error);
    if (!job || !add_columns(call, job, "count_tenant_points", error))
        return NULL;
    if (!add_rows(call, job, "tasks", "list_tasks", DB_ARGS(id, DB_INTEGER(limit)), error))
        return NULL;
    if (!add_rows(call, job, "unmeasured", "list_reasons", DB_ARGS(id, "f"), error))
        return NULL;
    if (!add_rows(call, job, "warnings", "list_reasons", DB_ARGS(id, "t"), error))
        return NULL;
    return g_steal_pointer(&job);
}

static json_t *change_own_job(const Call *call, const char *query, DbArgs args, GError **error)
{
    g_autoptr(DbRows) job = select_path_row(call, "job", "lock_job", error);
    if (!job || !admission_check_owner(&call->caller, db_integer(job, "token_id"), error))
        return NULL;
    json_t *reply = db_row_as_json(call->db, query, args, error);
    json_object_set_new(reply, "id", json_integer(call->path_id));
    return reply;
}

static json_t *cancel(const Call *call, GError **error)
{
    return change_own_job(call, "cancel_job",
                          DB_ARGS(DB_INTEGER(call->path_id), DB_INTEGER(call->caller.token_id)),
                          error);
}

json_t *handle_cancel(const Call *call, GError **error)
{
    return reply_atomically(call, cancel, error);
}

static json_t *retry(const Call *call, GError **error)
{
    gboolean only_failed;
    if (!argument_flag(call->arguments, "failed", &only_failed, error))
        return NULL;
    if (only_failed && argument_text(call->arguments, IDEMPOTENCY_KEY)) {
        fail(error, ERROR_INPUT, "an idempotency key is for a new job, and --failed makes none");
        return NULL;
    }
    if (only_failed)
        return change_own_job(call, "retry_failed", PATH_ID(call), error);
    g_autoptr(Submission) submission = find_submission(call, error);
    return submission ? reply_new_job(call, submission, error) : NULL;
}

json_t *handle_retry(const Call *call, GError **error)
{
    return reply_atomically(call, retry, error);
}
