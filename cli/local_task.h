/* One experiment of `gpufarm run`, on the first of some equal devices that no other process uses.
 */
#pragma once

#include "cli/local_run.h"
#include "executor/executor.h"
#include "spec/spec.h"

typedef struct LocalTask LocalTask;

/* `devices` holds Pb__Devices. It runs from the default main loop. */
LocalTask *local_task_start(Executor *executor, LocalRun *local, const Experiment *experiment,
                            const Spec *spec, GPtrArray *devices);
void local_task_free(LocalTask *task);

gboolean local_task_has_ended(const LocalTask *task);
/* The device on which all its points were measured or unsupported, or NULL. */
const Pb__Device *local_task_done_on(const LocalTask *task);

typedef struct {
    const char *benchmark;
    const Pb__Device *device;
    gboolean has_ended, is_exclusive;
    TaskOutcome outcome; /* once it has ended */
    const char *reason;  /* NULL if it finished */
} LocalTaskState;

LocalTaskState local_task_state(const LocalTask *task);
