/* All that a host benchmark sees of the operating system. See trial.h for how calls fail. */
#pragma once

#include "kernels/harness/patterns.h"
#include "kernels/harness/trial.h"

/* Untouched pages, huge where the system allows, that last until the trial ends. One a trial. */
gpointer host_alloc(Trial *trial, gsize bytes);

typedef void (*HostWork)(guint thread, gpointer data);

/* Runs `work` on that many threads at once, each held to a CPU of its own. Returns the seconds from
 * the first one's start to the last one's end. */
double host_time(Trial *trial, guint threads, HostWork work, gpointer data);

/* For the runner. */
guint host_cpu_count(void);
void host_end_trial(void);
