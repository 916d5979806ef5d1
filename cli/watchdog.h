/* Ends the process at a time limit, whatever its main thread is waiting for. */
#pragma once

#include <glib.h>

/* At `limit_us` on the monotonic clock, another thread calls `on_timeout` and exits with `status`.
 * The call gets half a second. */
void watchdog_start(gint64 limit_us, int status, void (*on_timeout)(gpointer data), gpointer data);
/* The command has given its answer. From now on the limit ends it silently, with this status. */
void watchdog_settle(int status);
