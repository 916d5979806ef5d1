#include "coordinator/routes/new_job.h"

#include "base/api_options.h"
#include "base/error.h"
#include "base/text.h"
#include "coordinator/db/json_rows.h"
#include "coordinator/routes/plan_reply.h"

static json_t *queue(const Call *call, const Submission *submission, GError **error)
{
    g_autoptr(Plan) plan = queue_job(call->db, submission, call->caller.token_id, error);
    return plan ? reply_plan(plan) : NULL;
}

/* Without the lists of devices, which take megabytes on a large fleet. */
static char *describe_for_replay(json_t *reply)
{
    g_autoptr(json_t) replay = json_copy(reply);
    json_t *experiments = json_array(), *experiment;
    gsize i;
    json_array_foreach (json_object_get(reply, "experiments"), i, experiment) {
        json_t *brief = json_copy(experiment);
        json_put(brief, "devices", json_array());
        json_array_append_new(experiments, brief);
    }
    json_put(replay, "experiments", experiments);
    json_put(replay, "replayed", json_true());
    return json_to_text(replay);
}

static json_t *queue_under_key(const Call *call, const Submission *submission, const char *key,
                               GError **error)
{
    g_autoptr(json_t) reply = queue(call, submission, error);
    if (!reply)
        return NULL;
    g_autofree char *replay = describe_for_replay(reply);
    if (!db_run(call->db, "store_first_reply",
                DB_ARGS(DB_INTEGER(call->caller.token_id), key, replay), error))
        return NULL;
    return g_steal_pointer(&reply);
}

json_t *reply_new_job(const Call *call, const Submission *submission, GError **error)
{
    const char *key = argument_text(call->arguments, IDEMPOTENCY_KEY);
    if (!key)
        return queue(call, submission, error);
    if (!text_check_label("idempotency key", key, error))
        return NULL;
    g_autofree char *hash = submission_hash(submission);
    g_autoptr(json_t) claim =
        db_row_as_json(call->db, "claim_idempotency_key",
                       DB_ARGS(DB_INTEGER(call->caller.token_id), key, hash), error);
    if (!claim)
        return NULL;
    json_t *first_reply = json_object_get(claim, "reply");
    if (json_is_null(first_reply))
        return queue_under_key(call, submission, key, error);
    if (json_true_at(claim, "is_same"))
        return json_incref(first_reply);
    fail(error, ERROR_INPUT,
         "the idempotency key '%s' belongs to job %" G_GINT64_FORMAT
         ", which has another spec or other options; a new job takes a new key",
         key, json_integer_at(first_reply, "id"));
    return NULL;
}
