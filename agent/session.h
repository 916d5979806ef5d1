/* The agent's conversation with the farm. */
#pragma once

#include "agent/identity.h"
#include "agent/work.h"

/* Runs the default main loop until SIGTERM or SIGINT, or until the farm refuses the agent. */
gboolean session_run(const char *coordinator, Identity *identity, Pb__Hello *hello, Rig *rig,
                     Spool *spool, GError **error);
