/* GET /api/v1/outliers */
#include "analysis/outliers.h"

#include "coordinator/api/arguments.h"
#include "coordinator/api/verdict.h"

/* A card that has just gone bad, or just been mended, must not hide behind its past. */
enum { LATEST_RUNS = 1 };

static gssize take(gpointer outliers, Db *db G_GNUC_UNUSED, const json_t *inputs,
                   GError **error G_GNUC_UNUSED)
{
    for (gsize i = 0; i < json_array_size(inputs); i++)
        outliers_add(outliers, json_array_get(inputs, i));
    return (gssize)outliers_row_count(outliers);
}

static json_t *reach(Verdict *verdict, GError **error)
{
    const Call *call = verdict->call;
    double min_size = OUTLIERS_MIN_SIZE;
    gint64 runs;
    if (!argument_share(call, "min_size", &min_size, error) ||
        !verdict_read_runs(call, LATEST_RUNS, &runs, error))
        return NULL;
    g_autoptr(Outliers) outliers = outliers_new(min_size);
    DbArgs args = DB_ARGS(verdict->filter, "model", NULL, "false", runs ? DB_INTEGER(runs) : NULL);
    if (!verdict_feed(call->db, "compare_inputs", args, take, outliers, error))
        return NULL;
    g_autoptr(json_t) reply = outliers_finish(outliers, &verdict->tally);
    return verdict_count_missing(verdict, error) ? g_steal_pointer(&reply) : NULL;
}

json_t *handle_outliers(const Call *call, GError **error)
{
    static const VerdictKind KIND = {.gate = "fail_on_any", .finding = "outlier", .reach = reach};
    return verdict_handle(&KIND, call, error);
}
