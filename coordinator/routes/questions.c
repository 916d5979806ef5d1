/* The routes that ask analysis/ a question about the farm's record. */
#include "analysis/questions/questions.h"
#include "coordinator/db/farm_source.h"
#include "coordinator/routes/routes.h"

static json_t *ask(const Call *call, Question *answer, GError **error)
{
    g_autoptr(ObservationSource) farm = farm_source_new(call->db);
    return answer(farm, call->arguments, error);
}

json_t *handle_check(const Call *call, GError **error)
{
    return ask(call, answer_check, error);
}

json_t *handle_baseline(const Call *call, GError **error)
{
    return ask(call, answer_baseline, error);
}

json_t *handle_compare(const Call *call, GError **error)
{
    return ask(call, answer_compare, error);
}

json_t *handle_outliers(const Call *call, GError **error)
{
    return ask(call, answer_outliers, error);
}

json_t *handle_changes(const Call *call, GError **error)
{
    return ask(call, answer_changes, error);
}

json_t *handle_report(const Call *call, GError **error)
{
    return ask(call, answer_report, error);
}

json_t *handle_tune(const Call *call, GError **error)
{
    return ask(call, answer_tune, error);
}

json_t *handle_series(const Call *call, GError **error)
{
    return ask(call, answer_series, error);
}

json_t *handle_history(const Call *call, GError **error)
{
    return ask(call, answer_history, error);
}

json_t *handle_results(const Call *call, GError **error)
{
    return ask(call, answer_results, error);
}

/* For a client that follows the record by its last id. It holds back figures that a transaction
 * still under way could come before. */
json_t *handle_settled_results(const Call *call, GError **error)
{
    g_autoptr(DbRows) settled = db_select_one(call->db, "settled_id", DB_NO_ARGS, error);
    if (!settled)
        return NULL;
    g_autoptr(ObservationSource) farm = farm_source_new(call->db);
    return answer_results_up_to(farm, call->arguments, db_integer(settled, "id"), error);
}
