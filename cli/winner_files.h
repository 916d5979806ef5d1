/* The files that `tune --winners` and `--header` name. */
#pragma once

#include "base/json.h"
#include "cli/command.h"

/* Whether they can be written, to be known before a long search. */
gboolean winner_files_check(const Invocation *invocation, GError **error);
gboolean winner_files_write(const Invocation *invocation, const json_t *reply, GError **error);
