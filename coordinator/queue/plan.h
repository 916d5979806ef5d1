/* The job that a submission makes on today's fleet. This is the one way into the queue, for people
 * and for schedules. */
#pragma once

#include "coordinator/db/db.h"
#include "coordinator/queue/submission.h"

typedef struct {
    const Experiment *experiment;
    gint64 tasks;
    gint64 unserved; /* targets that no device can serve just now */
    /* JSON from plan_experiment.sql, which only add_experiment.sql and the API's reply read. */
    const char *queues, *devices;
} PlannedExperiment;

typedef struct {
    Spec *spec;
    GArray *experiments; /* of PlannedExperiment */
    GPtrArray *skipped;  /* the names of benchmarks that no device matches */
    GPtrArray *notes;    /* on hosts that lack a tool */
    gint64 job_id;       /* 0 unless it is queued */
} Plan;

/* Writes nothing. */
Plan *plan_job(Db *db, const Submission *submission, gint64 token_id, GError **error);
/* Plans the job and queues it. Call it in a transaction, which an error in the spec or its targets
 * leaves untouched. */
Plan *queue_job(Db *db, const Submission *submission, gint64 token_id, GError **error);

void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)
