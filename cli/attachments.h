/* The files on this machine that a spec brings by hash. */
#pragma once

#include "cli/client.h"
#include "spec/spec.h"

/* Hashes each, and adds its ATTACHMENT_ARGUMENT. Returns their paths by hash. */
GHashTable *attachments_describe(const SpecText *given, Arguments *arguments, GError **error);

/* Sends those that the farm lacks. */
gboolean attachments_upload(Client *client, GHashTable *paths, GError **error);
