#include "cli/watchdog.h"

#include <stdio.h>
#include <unistd.h>

enum { ON_TIMEOUT_US = 500000 };

static struct {
    GMutex lock;
    gint64 limit_us;
    int status;
    void (*on_timeout)(gpointer data); /* NULL once it is settled */
    gpointer data;
} watchdog;

static gpointer report_and_exit(gpointer unused G_GNUC_UNUSED)
{
    if (watchdog.on_timeout)
        watchdog.on_timeout(watchdog.data);
    _exit(watchdog.status);
}

/* `on_timeout` may block too, on a pipe or a file server. */
static gpointer watch(gpointer unused G_GNUC_UNUSED)
{
    g_usleep(MAX(watchdog.limit_us - g_get_monotonic_time(), 0));
    g_mutex_lock(&watchdog.lock);
    g_thread_unref(g_thread_new("on timeout", report_and_exit, NULL));
    g_usleep(ON_TIMEOUT_US);
    _exit(watchdog.status);
}

void watchdog_start(gint64 limit_us, int status, void (*on_timeout)(gpointer data), gpointer data)
{
    watchdog.limit_us = limit_us;
    watchdog.status = status;
    watchdog.on_timeout = on_timeout;
    watchdog.data = data;
    g_thread_unref(g_thread_new("watchdog", watch, NULL));
}

void watchdog_settle(int status)
{
    fflush(stdout);
    g_mutex_lock(&watchdog.lock);
    watchdog.status = status;
    watchdog.on_timeout = NULL;
    g_mutex_unlock(&watchdog.lock);
}
