/* GET /api/v1/changes */
#include "analysis/changes.h"

#include "coordinator/api/arguments.h"
#include "coordinator/api/verdict.h"

static gssize take(gpointer changes, Db *db, const json_t *inputs, GError **error)
{
    g_autoptr(json_t) wanted = changes_scan(changes, inputs);
    g_autofree char *ids = json_to_text(wanted);
    g_autoptr(json_t) figures = db_rows(db, "figure_circumstances", DB_ARGS(ids), error);
    if (!figures)
        return -1;
    changes_explain(changes, figures);
    return (gssize)changes_row_count(changes);
}

static json_t *reach(Verdict *verdict, GError **error)
{
    const Call *call = verdict->call;
    double min_size = CHANGES_MIN_SIZE;
    gboolean each;
    if (!argument_share(call, "min_size", &min_size, error) ||
        !argument_flag(call, "each", &each, error))
        return NULL;
    g_autoptr(Changes) changes = changes_new(min_size, each);
    if (!verdict_feed(call->db, "changes_inputs", DB_ARGS(verdict->filter), take, changes, error))
        return NULL;
    g_autoptr(json_t) reply = changes_finish(changes, &verdict->tally);
    return verdict_count_missing(verdict, error) ? g_steal_pointer(&reply) : NULL;
}

json_t *handle_changes(const Call *call, GError **error)
{
    static const VerdictKind KIND = {.gate = "fail_on_any", .finding = "change", .reach = reach};
    return verdict_handle(&KIND, call, error);
}
