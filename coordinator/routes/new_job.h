/* Queues a job for a request. One with an idempotency key makes one job, however often it comes,
 * and to however many coordinators. A key is its token's alone, and is kept as long as the job. */
#pragma once

#include "coordinator/queue/submission.h"
#include "coordinator/routes/routes.h"

/* Call it in a transaction. */
json_t *reply_new_job(const Call *call, const Submission *submission, GError **error);
