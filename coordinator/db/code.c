#include "coordinator/db/code.h"

#include "base/message_json.h"
#include "catalogue/code.h"

gboolean code_store(Db *db, const Batch *batch, GError **error)
{
    g_autoptr(json_t) by_id = json_object();
    FOR_EACH_ARRIVAL (arrival, batch) {
        const Pb__Result *result = arrival->result;
        if (!result->code || json_integer_at(json_object_get(by_id, code_id_of(result)),
                                             "time_us") > arrival->time_us)
            continue;
        json_t *code = message_to_json(&result->code->base);
        json_put(code, "time_us", json_integer(arrival->time_us));
        json_put(by_id, code_id_of(result), code);
    }
    if (json_object_size(by_id) == 0)
        return TRUE;
    g_autofree char *text = json_to_text(by_id);
    return db_run(db, "store_code", DB_ARGS(text), error);
}

gboolean code_load(Db *db, const char *id, Arena *arena, Pb__Code **code, GError **error)
{
    g_autoptr(DbRows) found = db_select(db, "find_code", DB_ARGS(id), error);
    if (!found || !db_next(found))
        return found != NULL;
    *code = db_message(found, "code", arena, &pb__code__descriptor, error);
    return *code != NULL;
}
