#include "cli/new_job.h"

#include "base/api_options.h"
#include "base/error.h"
#include "cli/output/terminal.h"

/* The pauses double, and together outlast a restart of the coordinator. The timeout grows too, for
 * a job that takes long to plan. */
enum { MOST_ATTEMPTS = 7, FIRST_PAUSE_US = 250000, FIRST_TIMEOUT_S = 30 };

json_t *post_new_job(Client *client, const char *path, const Arguments *arguments, FILE *body,
                     GError **error)
{
    const char *given_key = argument_text(arguments, IDEMPOTENCY_KEY);
    g_autofree char *key = given_key ? g_strdup(given_key) : g_uuid_string_random();
    g_autoptr(Arguments) query = arguments_copy(arguments);
    arguments_set(query, IDEMPOTENCY_KEY, key);
    for (int attempt = 1;; attempt++) {
        g_autoptr(Client) connection = client_copy(client, attempt * FIRST_TIMEOUT_S);
        g_autoptr(GError) failure = NULL;
        json_t *plan = client_post(connection, path, query, body, &failure);
        if (plan)
            return plan;
        gboolean is_in_doubt = client_lost_reply(connection) ||
                               (attempt > 1 && error_code(failure) == ERROR_UNAVAILABLE);
        if (!is_in_doubt) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        if (attempt == MOST_ATTEMPTS) {
            fail(error, ERROR_UNAVAILABLE,
                 "%s; the job may have been submitted all the same, so see `gpufarm jobs`",
                 failure->message);
            return NULL;
        }
        if (attempt == 1)
            say(stderr, "Sending it again, under the idempotency key %s: %s", key,
                failure->message);
        g_usleep((gulong)FIRST_PAUSE_US << (attempt - 1));
        if (body && fseek(body, 0, SEEK_SET) != 0) {
            fail_errno(error, "cannot read the spec again");
            return NULL;
        }
    }
}
