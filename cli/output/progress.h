/* A bar on standard error, drawn only if that is a terminal. */
#pragma once

#include <glib.h>

void progress_draw(gint64 done, gint64 total, const char *status);
void progress_erase(void);
