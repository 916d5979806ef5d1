/* The folder that holds an agent's key and spool, and that one agent at a time may use.
 *
 * With a `sharing_host`, the folder is STATE_DIR/HOST/NUMBER. Only agents of one host then compete
 * for a lock, so it works on NFS even where locks do not reach the server, and a host that returns
 * finds the identities that it had. */
#pragma once

#include <glib.h>

/* Makes the folder and locks it, for the life of the process. `sharing_host` may be NULL. */
char *state_dir_claim(const char *state_dir, const char *sharing_host, GError **error);

/* The folder of a running agent if there is one, and otherwise the one that would be claimed.
 * Takes no lock, which could turn a starting agent away. */
char *state_dir_find(const char *state_dir, const char *sharing_host);
gboolean state_dir_is_claimed(const char *folder);
/* To this user, who then cannot tell whether it is claimed. */
gboolean state_dir_is_closed(const char *folder);
