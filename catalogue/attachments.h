/* The files that a user's program or kernel brings by hash. They travel apart from the spec, and a
 * farm and its agents keep each once. */
#pragma once

#include "base/units.h"
#include "proto/record.pb-c.h"

enum { ATTACHMENT_PIECE_BYTES = 1 * MiB };
#define ATTACHMENTS_MAX_BYTES (1 * GiB)

/* The Pb__Attachments in any part of a message, which may be NULL. Their order is always the same.
 */
GPtrArray *attachments_list(gconstpointer message);

gboolean attachment_check_hash(const char *sha256, GError **error);
/* Their hashes, their number and their size. */
gboolean attachments_check(gconstpointer message, GError **error);

/* By its name. */
gboolean attachment_is_ptx(const Pb__Attachment *file);
