/* What the commands that change one thing in the farm share. */
#pragma once

#include "cli/client.h"
#include "spec/spec.h"

/* Posts the forwarded options, with the farm that the command line names. */
json_t *action_post(const Invocation *invocation, const char *path, GError **error);

/* Posts a spec from a SPEC operand, with the forwarded options. */
json_t *action_post_spec(Client *client, const Invocation *invocation, const char *path,
                         GError **error);
/* The same for a spec that has been read. */
json_t *action_post_spec_text(Client *client, const SpecText *given, const Arguments *options,
                              const char *path, GError **error);

gboolean operand_is_id(const char *operand);

/* Rows of a listing that go by an id and a name. */
typedef struct {
    const char *path, *noun;
    const char *name_key;
    const char *command; /* whose `list` has them, if it is not the noun */
} Collection;

/* Posts to PATH/ID/VERB, for the row that the operand names by its id or, if only one that is not
 * revoked has it, by its name. */
json_t *action_on_row(const Invocation *invocation, const Collection *collection, const char *verb,
                      GError **error);

/* Warns of a mistyped name in a list of hosts. `hosts` is as the user wrote it, and ends with NULL.
 */
void warn_of_unknown_hosts(Client *client, const char *const *hosts);

/* "/api/v1/jobs/ID" and the suffix, if the operand is a job's number. */
char *job_path(const char *operand, const char *suffix, GError **error);
