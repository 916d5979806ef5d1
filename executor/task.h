/* A task from its arrival to its end: its turn, its limits, and its outcome. Private to executor/.
 */
#pragma once

#include "base/arena.h"
#include "executor/executor.h"

/* `start` is called from the main loop for a task whose turn has come, or that was stopped while it
 * waited, and again after each change until the task has a runner or has ended. */
typedef struct {
    void (*start)(ExecutorTask *task, gpointer data);
    gpointer data;
    GQueue tasks; /* running or waiting, oldest first */
    guint scheduler;
} TaskQueue;

typedef struct {
    gboolean whole_machine;
    gboolean tool_runner;
    gboolean new_runner;
    gboolean files; /* until they are given */
} TaskNeeds;

struct ExecutorTask {
    TaskQueue *queue;
    Arena *arena;
    Pb__RunnerRequest request;
    TaskNeeds needs;
    TaskTerms terms;
    /* These four start anew with each runner. */
    gsize points, results;
    gboolean last_point_failed;
    gint64 begun_us;
    const char *device_at_issue;
    guint timeout_timer, deadline_timer;
    Runner *runner; /* NULL while it waits */
    Pb__Run *run;
    TaskOutcome outcome;
    char *reason; /* set once something has decided the outcome */
    TaskHandlers handlers;
    gpointer data;
};

void task_queue_add(TaskQueue *queue, ExecutorTask *task);
void task_queue_schedule(TaskQueue *queue);
gboolean task_queue_leaves_idle(const TaskQueue *queue, const char *uuid);

void task_begin(ExecutorTask *task, Runner *runner);
/* Fails for an event that is out of turn, as any is without a task. */
gboolean task_take_event(ExecutorTask *task, const Pb__RunnerEvent *event, GError **error);
/* The first cause counts; what follows from it does not. */
void task_set_outcome(ExecutorTask *task, TaskOutcome outcome, const char *reason);
/* Tells its handlers, and frees it. */
void task_end(ExecutorTask *task);
/* Its runner has exited: ends the task, or lets it wait for another. */
void task_lose_runner(ExecutorTask *task, gboolean runner_had_served, const GError *error);
