#include "coordinator/counters.h"

#include <stdatomic.h>

enum { MOST_OUTCOMES = 7 };

static struct {
    const char *name, *help;
    const char *outcomes[MOST_OUTCOMES + 1];
    _Atomic gint64 counts[MOST_OUTCOMES];
} counters[] = {
    [COUNTER_HANDSHAKES] = {"handshakes",
                            "Connections to the agents' port.",
                            {"admitted", "refused", "postponed"}},
    [COUNTER_AGENT_REQUESTS] = {"agent_requests",
                                "Requests from agents.",
                                {"ok", "retry", "rejected", "denied", "failed", "throttled"}},
    [COUNTER_HTTP_REQUESTS] = {"http_requests",
                               "Requests to the API.",
                               {"ok", "rejected", "denied", "failed", "throttled"}},
    [COUNTER_RESULTS] = {"results", "Results that agents have delivered, repeats too."},
    [COUNTER_LEASES_EXPIRED] = {"leases_expired", "Attempts whose agents fell silent."},
};

void counter_add(Counter counter, const char *outcome, gint64 amount)
{
    gsize index = 0;
    while (outcome && g_ascii_strcasecmp(outcome, counters[counter].outcomes[index]) != 0)
        index++;
    counters[counter].counts[index] += amount;
}

void counters_append(GString *text)
{
    for (gsize c = 0; c < G_N_ELEMENTS(counters); c++) {
        g_autofree char *name = g_strdup_printf("gpufarm_%s_total", counters[c].name);
        g_string_append_printf(text, "# HELP %s %s\n# TYPE %s counter\n", name, counters[c].help,
                               name);
        for (gsize i = 0; i == 0 || counters[c].outcomes[i]; i++) {
            g_string_append(text, name);
            if (counters[c].outcomes[i])
                g_string_append_printf(text, "{outcome=\"%s\"}", counters[c].outcomes[i]);
            g_string_append_printf(text, " %" G_GINT64_FORMAT "\n", (gint64)counters[c].counts[i]);
        }
    }
}
