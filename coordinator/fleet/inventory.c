#include "coordinator/fleet/inventory.h"

gboolean inventory_store(Db *db, const char *agent, const char *hello, GError **error)
{
    if (!db_run(db, "lock_devices", DB_ARGS(agent, hello), error))
        return FALSE;
    g_autoptr(DbRows) replaced = db_select(db, "find_replaced_cards", DB_ARGS(agent, hello), error);
    if (!replaced || !db_run(db, "offer_devices", DB_ARGS(agent, hello), error))
        return FALSE;
    while (db_next(replaced)) {
        const char *successor = db_text(replaced, "successor");
        if (!db_run(db, "retire_card", DB_ARGS(DB_INTEGER(db_integer(replaced, "id")), successor),
                    error))
            return FALSE;
        g_message("%s is retired: %s has taken its slot", db_text(replaced, "device"), successor);
    }
    return TRUE;
}
