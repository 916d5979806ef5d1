/* The coordinator's HTTP API. An error from the server comes back with its message and its code. */
#pragma once

#include "base/json.h"
#include "cli/command.h"

#include <stdio.h>

typedef struct Client Client;

/* `url` is as api_url_parse() gives it. */
Client *client_new(const char *url, const char *token);
/* The farm that the command line or the environment names, or else the user's own. */
Client *client_open(const Invocation *invocation, GError **error);
/* Whether a farm is named, or the user's own is up. */
gboolean client_has_farm(const Invocation *invocation);
/* Another connection to the same farm, whose requests give up after that time. */
Client *client_copy(const Client *client, int timeout_s);
void client_free(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_free)

/* Is called at least once a second during a request, with the bytes of its body. `total` is 0 if
 * their number is not known. */
typedef void (*ClientWatcher)(gint64 sent, gint64 total, gpointer data);
void client_watch(Client *client, ClientWatcher watcher, gpointer data);

/* `arguments` may be NULL. */
json_t *client_get(Client *client, const char *path, const Arguments *arguments, GError **error);
/* `body` may be NULL. */
json_t *client_post(Client *client, const char *path, const Arguments *arguments, FILE *body,
                    GError **error);
/* Whether the latest request, which failed, may have been carried out all the same. */
gboolean client_lost_reply(const Client *client);
/* An address of the dashboard that holds a new session, and so opens it signed in. */
char *client_sign_in_link(Client *client, GError **error);
gboolean client_download(Client *client, const char *path, const Arguments *arguments, FILE *to,
                         GError **error);
