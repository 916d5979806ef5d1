/* Gives each task a runner: the one that stayed on its device, or a new one. Private to executor/.
 */
#pragma once

#include "executor/task.h"

typedef struct RunnerPool RunnerPool;

RunnerPool *runner_pool_new(TaskQueue *queue, guint silence_timeout_s);
/* Returns once the runners that stayed have left their devices. */
void runner_pool_free(RunnerPool *pool);
/* Takes a runner that discovery has left running. */
void runner_pool_keep(RunnerPool *pool, Runner *process, const char *uuid);

/* Hands the task to the runner that stayed, or dismisses those in its way. FALSE if there is none,
 * and so a new one can start. */
gboolean runner_pool_reuse_or_dismiss(RunnerPool *pool, ExecutorTask *task);
gboolean runner_pool_start(RunnerPool *pool, const char *program, ExecutorTask *task,
                           GError **error);
