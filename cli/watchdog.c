#include "cli/watchdog.h"

#include <stdio.h>
#include <unistd.h>

enum { LAST_WORDS_US = 500000 };

static struct {
    GMutex lock;
    gint64 limit_us;
    int status;
    void (*last_words)(gpointer data); /* NULL once it is settled */
    gpointer data;
} watchdog;

static gpointer speak(gpointer unused G_GNUC_UNUSED)
{
    if (watchdog.last_words)
        watchdog.last_words(watchdog.data);
    _exit(watchdog.status);
}

/* The last words may block too, on a pipe or a file server. */
static gpointer watch(gpointer unused G_GNUC_UNUSED)
{
    g_usleep(MAX(watchdog.limit_us - g_get_monotonic_time(), 0));
    g_mutex_lock(&watchdog.lock);
    g_thread_unref(g_thread_new("last words", speak, NULL));
    g_usleep(LAST_WORDS_US);
    _exit(watchdog.status);
}

void watchdog_start(gint64 limit_us, int status, void (*last_words)(gpointer data), gpointer data)
{
    watchdog.limit_us = limit_us;
    watchdog.status = status;
    watchdog.last_words = last_words;
    watchdog.data = data;
    g_thread_unref(g_thread_new("watchdog", watch, NULL));
}

void watchdog_settle(int status)
{
    fflush(stdout);
    g_mutex_lock(&watchdog.lock);
    watchdog.status = status;
    watchdog.last_words = NULL;
    g_mutex_unlock(&watchdog.lock);
}
