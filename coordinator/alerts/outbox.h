/* A thread that sends what is in the outbox. It has one request under way for each receiver at
 * most, and holds no lock meanwhile, so a receiver that hangs delays nobody else. A notification is
 * deleted only after its receiver has taken it. */
#pragma once

#include <glib.h>

typedef struct Outbox Outbox;

Outbox *outbox_start(const char *database_url);
void outbox_stop(Outbox *outbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outbox, outbox_stop)
