/* The routes that answer with what one query gives. */
#include "coordinator/routes/replies.h"

json_t *handle_health(const Call *call, GError **error)
{
    return db_row_as_json(call->db, "ping", DB_NO_ARGS, error);
}

json_t *handle_benchmarks(const Call *call, GError **error)
{
    return db_row_as_json(call->db, "list_benchmarks", DB_NO_ARGS, error);
}
