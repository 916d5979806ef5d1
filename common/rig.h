/* The devices of this machine, and the tasks on them. A device runs one task at a time, devices
 * run side by side, and a task of an exclusive benchmark has the whole machine. */
#pragma once

#include "proto/runner.pb-c.h"

#include <glib.h>

enum { RIG_DEFAULT_PATIENCE_S = 120, RIG_MAX_PATIENCE_S = 86400 };

typedef struct Rig Rig;
typedef struct RigTask RigTask;

/* Called from the default main loop, never from inside a rig_ function. */
typedef struct {
    void (*on_result)(const Pb__Run *run, const Pb__Result *result, gpointer data);
    /* `error` is NULL if every point has a result. The RigTask is gone once this returns. */
    void (*on_end)(const GError *error, gpointer data);
} RigHandlers;

/* Asks each runner for its devices. A runner that is missing or fails leaves a note. The runners
 * are beside this program, or in $GPUFARM_RUNNER_DIR. */
Rig *rig_discover(const char *host, guint patience_s);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

const char *rig_host(const Rig *rig);
const Pb__Inventory *rig_inventory(const Rig *rig);
gboolean rig_device_is_idle(const Rig *rig, const char *uuid);

/* Copies the experiment, and starts it when its turn comes. */
RigTask *rig_add_task(Rig *rig, const char *uuid, const Pb__Experiment *experiment,
                      const RigHandlers *handlers, gpointer data);
void rig_stop_task(RigTask *task, const char *reason);
