/* A request that makes a job. It goes under an idempotency key, so that it can be sent again when
 * its reply is lost. */
#pragma once

#include "cli/client.h"

#define JOBS_PATH "/api/v1/jobs"

/* As client_post(). It makes up a key if the arguments have none. */
json_t *post_new_job(Client *client, const char *path, const Arguments *arguments, FILE *body,
                     GError **error);
