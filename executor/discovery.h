/* Finds out what this machine can measure, by asking each runner. The runners are beside this
 * program, or in $GPUFARM_RUNNER_DIR. One that is missing or fails leaves a note. */
#pragma once

#include "executor/runner.h"

typedef struct Discovery Discovery;

typedef struct {
    const char *host;
    guint silence_timeout_s; /* for a runner that writes nothing */
    gboolean share;          /* measure beside other processes, too */
    gboolean allow_kernels;  /* users' own */
    gboolean allow_programs;
    /* Each ends with NULL, or is NULL. */
    const char *const *tools;  /* their declarations */
    const char *const *hidden; /* paths that users' kernels and programs may not open */
    const char *code_cache;    /* the folder for compiled kernels; NULL for the user's own */
} ExecutorOptions;

/* With what every runner is told. It points into the options. */
Pb__RunnerRequest runner_request_for(const ExecutorOptions *options);

/* `on_done` is called from the default main loop, and takes the Discovery over. */
Discovery *discovery_start(const ExecutorOptions *options,
                           void (*on_done)(Discovery *discovery, gpointer data), gpointer data);
/* Right after that: a runner that finds just one device may stay, for `on_runner` to take over. */
void discovery_keep_runner(Discovery *discovery,
                           void (*on_runner)(Runner *runner, const char *uuid, gpointer data));
void discovery_free(Discovery *discovery);

const Pb__Inventory *discovery_inventory(const Discovery *discovery);
/* Whether the program for devices of this kind is installed. */
gboolean discovery_has_runner(const Discovery *discovery, Pb__Device__Kind kind);
/* Why devices of this kind that the machine has are not in the inventory, or NULL. */
const char *discovery_fault(const Discovery *discovery, Pb__Device__Kind kind);
/* Why the declared tools are not in the inventory, or NULL. */
const char *discovery_tool_fault(const Discovery *discovery);
const char *discovery_tool_runner(const Discovery *discovery);
/* The path of the runner that found the device, or NULL. */
const char *discovery_runner_for(const Discovery *discovery, const char *uuid);
