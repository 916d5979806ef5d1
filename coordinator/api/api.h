/* The people's side of the coordinator: HTTP and JSON. */
#pragma once

#include <glib.h>

typedef struct Api Api;

/* Serves from threads of its own. Tokens travel in the clear, so an address off loopback is refused
 * unless a proxy adds TLS. */
Api *api_start(const char *address, gboolean behind_proxy, const char *database_url,
               GError **error);
void api_stop(Api *api);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Api, api_stop)
