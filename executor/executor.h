/* The devices of this machine, and the tasks on them. A device runs one task at a time, devices
 * run side by side, and a task of an exclusive benchmark has the whole machine. A runner that
 * offers to stay serves the job's next built-in task on its device too, if that comes soon. */
#pragma once

#include "executor/discovery.h"

enum { DEFAULT_SILENCE_TIMEOUT_S = 120, MAX_SILENCE_TIMEOUT_S = 86400 };

typedef struct Executor Executor;
typedef struct ExecutorTask ExecutorTask;

typedef enum {
    TASK_FINISHED, /* every point has a result */
    TASK_STOPPED,  /* by executor_stop_task() */
    TASK_OVERDUE,
    TASK_OCCUPIED,     /* another process is using the device, or may need it to itself */
    TASK_DEVICE_FAULT, /* the device, its driver or the machine does not work */
    TASK_REFUSED,      /* the runner does not understand the experiment, or lacks a library */
    TASK_FAILED,       /* the runner hung, crashed or wrote rubbish */
} TaskOutcome;

/* Called from the default main loop, never from inside an executor_ function. */
typedef struct {
    /* The event has the result, and a tool's outputs. */
    void (*on_result)(const Pb__Run *run, const Pb__RunnerEvent *event, gpointer data);
    /* If there is more to tell of a run: the readings from its end, or the
     * point in which it died. A user's kernel goes on in a new run after a point that traps.
     * `cut_short` is that point as a failed result, or NULL. It is for the record only, and the
     * point is still to be measured. */
    void (*on_run_end)(const Pb__Run *run, const Pb__Result *cut_short, gpointer data);
    /* `reason` is NULL with TASK_FINISHED. The ExecutorTask is gone once this returns. */
    void (*on_end)(TaskOutcome outcome, const char *reason, gpointer data);
} TaskHandlers;

typedef struct {
    gint64 timeout_ms;  /* from the task's start; 0 for none */
    gint64 deadline_ms; /* from now; 0 for none */
    gint64 job;         /* tasks of different jobs never share a runner */
} TaskTerms;

/* Returns once the first discovery is done. */
Executor *executor_new(const ExecutorOptions *options);
/* Returns once the runners that stayed have left their devices. */
void executor_free(Executor *executor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executor, executor_free)

const ExecutorOptions *executor_options(const Executor *executor);
/* Lasts until the next executor_adopt_discovery(). */
const Pb__Inventory *executor_inventory(const Executor *executor);
/* As discovery_has_runner(). */
gboolean executor_has_runner(const Executor *executor, Pb__Device__Kind kind);
/* As discovery_fault(). */
const char *executor_fault(const Executor *executor, Pb__Device__Kind kind);
/* Fails for a declaration that is wrong. */
gboolean executor_check_tools(const Executor *executor, GError **error);
void executor_adopt_discovery(Executor *executor, Discovery *discovery);
/* Whether a new task on the device would start at once, unless it is exclusive. */
gboolean executor_device_is_idle(const Executor *executor, const char *uuid);

/* Copies the experiment, and starts it when its turn comes. With no experiment the task is a probe,
 * which finishes if the device could be measured on. */
ExecutorTask *executor_add_task(Executor *executor, const char *uuid,
                                const Pb__Experiment *experiment, TaskTerms terms,
                                const TaskHandlers *handlers, gpointer data);
/* A task with attachments waits for this: the path of each, and then NULL. */
void executor_give_files(ExecutorTask *task, const char *const *paths);
void executor_refuse_task(ExecutorTask *task, const char *reason);
/* For `on_end`: the task's device, or the card of a host's task that is occupied. */
const char *executor_task_device_at_issue(const ExecutorTask *task);
void executor_stop_task(ExecutorTask *task, const char *reason);
