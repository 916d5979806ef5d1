/* What this process has counted since it started, for /metrics. Any thread may count. */
#pragma once

#include <glib.h>

typedef enum {
    COUNTER_HANDSHAKES,
    COUNTER_AGENT_REQUESTS,
    COUNTER_HTTP_REQUESTS,
    COUNTER_RESULTS,
    COUNTER_LEASES_EXPIRED,
} Counter;

/* `outcome` is one of the counter's own in counters.c, or NULL if it has none. */
void counter_add(Counter counter, const char *outcome, gint64 amount);

/* In Prometheus's text format. */
void counters_append(GString *text);
