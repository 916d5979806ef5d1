/* The routes that keep the farm's baselines, and the check by one that comes with the request. */
#include "analysis/baseline/baseline_file.h"
#include "analysis/questions/questions.h"
#include "base/error.h"
#include "base/files.h"
#include "coordinator/db/farm_source.h"
#include "coordinator/routes/replies.h"

json_t *handle_baselines(const Call *call, GError **error)
{
    g_autoptr(Baseline) shipped = baseline_shipped();
    g_autofree char *text = baseline_to_text(shipped);
    return reply_rows(call, "list_baselines", DB_ARGS(SHIPPED_BASELINE, text), error);
}

json_t *handle_check_by_file(const Call *call, GError **error)
{
    g_autofree char *text = read_whole_text(call->body, BASELINE_MAX_BYTES, error);
    if (!text)
        return NULL;
    g_autoptr(ObservationSource) farm = farm_source_new(call->db);
    farm->given_baseline = text;
    return answer_check(farm, call->arguments, error);
}

static gboolean store(const Call *call, json_t *reply, gboolean may_replace, GError **error)
{
    const char *name = json_text_at(reply, "name");
    gboolean use;
    if (!argument_flag(call->arguments, "use", &use, error))
        return FALSE;
    if (g_str_equal(name, SHIPPED_BASELINE))
        return fail(error, ERROR_INPUT,
                    "'%s' is the name of the one that comes with gpufarm; give another", name);
    if (!db_run(call->db, "lock_baselines", DB_NO_ARGS, error))
        return FALSE;
    g_autoptr(DbRows) stored =
        db_select(call->db, "store_baseline",
                  DB_ARGS(name, json_text_at(reply, "file"), DB_BOOLEAN(may_replace)), error);
    if (!stored)
        return FALSE;
    if (!db_next(stored))
        return fail(error, ERROR_INPUT,
                    "there is a baseline '%s' already; give another name, or remove that one",
                    name);
    json_put(reply, "in_use", json_boolean(use || db_boolean(stored, "in_use")));
    return !use || db_run(call->db, "use_baseline", DB_ARGS(name), error);
}

/* Takes over the reply, which has the baseline's name and file, and may be NULL. */
static json_t *reply_stored(const Call *call, json_t *baseline, gboolean may_replace,
                            GError **error)
{
    g_autoptr(json_t) reply = baseline;
    if (!reply || !db_begin(call->db, error))
        return NULL;
    gboolean stored = store(call, reply, may_replace, error);
    return db_finish(call->db, stored, error) ? g_steal_pointer(&reply) : NULL;
}

json_t *handle_create_baseline(const Call *call, GError **error)
{
    return reply_stored(call, reply_question(call, answer_learn, error), FALSE, error);
}

json_t *handle_import_baseline(const Call *call, GError **error)
{
    const char *name = argument_text(call->arguments, "name");
    g_autofree char *text = read_whole_text(call->body, BASELINE_MAX_BYTES, error);
    g_autoptr(Baseline) baseline = text ? baseline_from_text(text, error) : NULL;
    if (!baseline || (name && !baseline_check_name(name, error)))
        return NULL;
    if (name)
        baseline->content->name = (char *)name;
    return reply_stored(call, baseline_to_reply(baseline), TRUE, error);
}

static const char *read_name(const Call *call, GError **error)
{
    const char *name = argument_text(call->arguments, "name");
    return baseline_check_name(name ? name : "", error) ? name : NULL;
}

static json_t *fail_unknown(const char *name, GError **error)
{
    fail(error, ERROR_NOT_FOUND, "there is no baseline '%s'; `gpufarm baseline list` has them",
         name);
    return NULL;
}

static json_t *use(const Call *call, GError **error)
{
    const char *name = read_name(call, error);
    if (!name || !db_run(call->db, "lock_baselines", DB_NO_ARGS, error))
        return NULL;
    g_autoptr(DbRows) found = db_select(call->db, "find_baseline", DB_ARGS(name), error);
    if (!found)
        return NULL;
    if (!db_next(found) && !g_str_equal(name, SHIPPED_BASELINE))
        return fail_unknown(name, error);
    if (!db_run(call->db, "use_baseline", DB_ARGS(name), error))
        return NULL;
    return json_pack("{s:s, s:b}", "name", name, "in_use", TRUE);
}

json_t *handle_use_baseline(const Call *call, GError **error)
{
    return reply_atomically(call, use, error);
}

static json_t *remove_one(const Call *call, GError **error)
{
    const char *name = read_name(call, error);
    g_autoptr(DbRows) removed =
        name ? db_select(call->db, "remove_baseline", DB_ARGS(name), error) : NULL;
    if (!removed)
        return NULL;
    if (!db_next(removed))
        return fail_unknown(name, error);
    if (!db_boolean(removed, "in_use"))
        return json_pack("{s:s, s:b}", "name", name, "in_use", FALSE);
    fail(error, ERROR_INPUT, "'%s' is in use; first `gpufarm baseline use` another, or '%s'", name,
         SHIPPED_BASELINE);
    return NULL;
}

json_t *handle_remove_baseline(const Call *call, GError **error)
{
    return reply_atomically(call, remove_one, error);
}
