/* Keeps the fleet's devices as the agents' greetings tell of them. */
#pragma once

#include "coordinator/db/db.h"

/* Records the devices of a Hello, given as JSON, and retires the cards whose slots they have taken.
 * Call it inside a transaction. */
gboolean inventory_store(Db *db, const char *agent, const char *hello, GError **error);
