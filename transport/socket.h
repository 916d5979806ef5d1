/* ZeroMQ sockets in a GLib main loop. Nothing here ever blocks. */
#pragma once

#include <glib.h>

/* How a handshake may end (ZeroMQ RFC 27). The number is all that reaches an agent. After 400 or
 * 500 libzmq never tries again, so trouble that may pass must give 300. */
enum { ZAP_ADMITTED = 200, ZAP_TRY_LATER = 300, ZAP_UNKNOWN_KEY = 400, ZAP_LAPSED_KEY = 500 };

/* With limits on frame size and queue length, and TCP keepalives. ZMTP's own heartbeats stay off:
 * libzmq 4.3 aborts the process when they meet a full queue. */
void *socket_new(void *context, int type);

void socket_set_int(void *socket, int option, int value);
void socket_set_text(void *socket, int option, const char *value);

/* Whether it has the form that socket_connect() takes. */
gboolean socket_check_address(const char *address, GError **error);

/* Whether its host is a name, which may have addresses of both IPv4 and IPv6. */
gboolean socket_address_is_name(const char *address);

/* Attaches the socket to "HOST:PORT", with an IPv6 address in brackets. "[::]" takes IPv4 too. */
gboolean socket_bind(void *socket, const char *address, GError **error);
/* libzmq tries one address of a name: its first of IPv6 if that is preferred and there is one, and
 * otherwise its first of IPv4. */
gboolean socket_connect(void *socket, const char *address, gboolean prefers_ipv6, GError **error);

/* Calls `on_readable` from the default main loop while a message waits. Returns the source's id. */
guint socket_watch(void *socket, GSourceFunc on_readable, gpointer data);

/* The frames of one message as GBytes, or NULL if none waits. If `user_id` is given, it is set to
 * the name that the ZAP handler gave the sender, or to NULL. */
GPtrArray *socket_receive(void *socket, char **user_id);

/* A message that cannot be queued is dropped, since every request is safe to repeat. */
void socket_send(void *socket, GBytes *const *frames, gsize count);
