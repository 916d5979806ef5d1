/* The connection to a coordinator: one request at a time, each with its reply. On any trouble the
 * socket is thrown away and a new one made, since libzmq has several ways of going silent for good.
 * The open request is then forgotten, and `on_connected` starts the conversation anew. */
#pragma once

#include "common/curve.h"
#include "proto/agent.pb-c.h"

typedef struct Link Link;

typedef struct {
    void (*on_connected)(gpointer data);
    /* The reply to the open request, or a WAKE. */
    void (*on_reply)(const Pb__Reply *reply, gpointer data);
    /* The coordinator does not know the key. The link has stopped. */
    void (*on_refused)(gpointer data);
} LinkHandlers;

Link *link_new(const char *address, const CurveKey *farm, const LinkHandlers *handlers,
               gpointer data);
void link_free(Link *link);

/* Connects, or reconnects, with this key. Fails only on an address that can never work. */
gboolean link_connect(Link *link, const CurvePair *key, GError **error);

/* Connected, and with no request open. */
gboolean link_is_ready(const Link *link);
/* Fills in the protocol and the sequence number. */
void link_send(Link *link, Pb__Request *request);
