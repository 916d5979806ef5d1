/* What the coordinator answers to each request of proto/agent.proto. No sockets here. */
#pragma once

#include "coordinator/db/db.h"

/* FALSE for a stranger; with an error if the database could not tell. */
gboolean key_is_admitted(Db *db, const char *key, GError **error);

/* Always answers. OK is said only after the commit. */
GBytes *request_answer(Db *db, const char *key, GBytes *request, int lease_s);

GBytes *wake_message(void);
