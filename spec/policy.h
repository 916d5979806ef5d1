/* How a job is run, apart from what it measures and where. */
#pragma once

#include <glib.h>

typedef struct {
    gint64 repeats;    /* runs of each experiment on each target */
    gint64 priority;   /* higher goes first */
    gint64 expect;     /* devices that must answer; 0 for any number */
    gint64 timeout_s;  /* for one runner; 0 for none */
    gint64 deadline_s; /* for the whole job; 0 for none */
    gint64 patience_s; /* for a task that no device can take */
    gint64 budget_s;   /* for tuning its kernels on each target; 0 to measure all in full */
} Policy;

extern const Policy DEFAULT_POLICY;

/* Each is a key of a spec, and an option. */
#define POLICY_KEYS "repeats", "priority", "expect", "timeout", "deadline", "patience", "budget"

gboolean policy_has(const char *key);
gboolean policy_set(Policy *policy, const char *key, const char *text, GError **error);
