/* What `submit` and `retry` say and do once a job is queued. */
#pragma once

#include "cli/client.h"
#include "cli/output/listing.h"

#define WAIT_OPTION                                                                                \
    {                                                                                              \
        "wait", NULL, "Follow the job to its end; exit 1 if results are missing"                   \
    }

/* Prints the job as CSV or JSON if asked to, after waiting for its end if asked to. */
gboolean follow_job(Client *client, gint64 id, gboolean wait, Format format, GError **error);

/* Announces the job of a plan, and then follows it. */
gboolean follow_plan(Client *client, const json_t *plan, gboolean wait, Format format,
                     GError **error);

/* For a command that says itself what came of the job: announces it on standard error, waits, and
 * returns it with its tasks. */
json_t *follow_to_end(Client *client, const json_t *plan, GError **error);
