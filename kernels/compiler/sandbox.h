/* Shuts this process in, with Landlock, which needs no privilege. */
#pragma once

#include <glib.h>

/* From here on it can read what is under `folder`, and open no other file. Call it while the
 * process has one thread. */
gboolean sandbox_enter(const char *folder, GError **error);
