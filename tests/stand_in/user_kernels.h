/* What the stand-in makes of a user's kernel, and of the kernels that fill and compare its buffers.
 *
 * On a card with `plays`, those helpers do their real work, on the host. A kernel with "twice" or
 * "thrice" in its name is taken for (float *out, const float *in, int n), and multiplies. Each
 * launch of a user's kernel adds a line to the file `launches`: its name and its first argument, of
 * `plays` bytes, in hexadecimal. Without `plays`, nothing is touched. */
#pragma once

#include <glib.h>

/* FALSE if it is none of those kernels. */
gboolean play_user_kernel(const char *kernel, void **arguments);
