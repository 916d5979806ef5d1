/* A spec, measured on this machine with no server. */
#pragma once

#include "cli/local_run.h"
#include "spec/spec.h"

typedef struct LocalJob LocalJob;

/* With the tools of the option `tool`. */
Spec *local_spec_read(const SpecText *given, const Invocation *invocation,
                      const Arguments *overrides, GError **error);

/* Returns when all is measured. It heeds the options `output`, `as-host`, `share-gpus` and `tool`.
 */
LocalJob *local_job_run(const Spec *spec, const Invocation *invocation, GError **error);
/* The same, but it returns at that time on the monotonic clock. A job that has not ended by then
 * cannot be freed. Both fail with ERROR_NOT_FOUND if the machine lacks the devices. */
LocalJob *local_job_run_until(const Spec *spec, const Invocation *invocation, gint64 until_us,
                              GError **error);
gboolean local_job_has_ended(const LocalJob *job);
/* Measures a further spec, which needs no more of the machine than the first, into the same
 * results. */
gboolean local_job_add(LocalJob *job, const Spec *spec, GError **error);
void local_job_free(LocalJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LocalJob, local_job_free)

LocalRun *local_job_results(const LocalJob *job);
/* Tells its figures' source of each GPU that the spec was for, and gives a question's arguments
 * the UUIDs of those that they name. */
gboolean local_job_expect_cards(const LocalJob *job, Arguments *arguments, GError **error);
/* Fails if the machine has a device that the spec was for, and could not offer it. */
gboolean local_job_check_devices(const LocalJob *job, GError **error);
