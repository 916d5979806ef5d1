/* The files that the adopted kernel has brought. */
#pragma once

#include "proto/runner.pb-c.h"

#include <glib.h>

/* Maps them all. Call it before the runner hides the agent's folder from itself. */
gboolean attachments_open(const Pb__RunnerRequest *request, GError **error);

/* Lasts as long as the runner. */
GBytes *attachment_bytes(const Pb__Attachment *file);
