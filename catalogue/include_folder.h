/* A folder of headers as one file, which has each header's path and then its text, both ended by a
 * NUL. It holds no times or modes, so the same headers have the same hash on any machine. */
#pragma once

#include <glib.h>

/* Without byte order marks and carriage returns, and without the files that are no headers. */
GBytes *include_folder_pack(const char *folder, GError **error);

/* Writes nothing outside `folder`, whatever it is given. */
gboolean include_folder_unpack(GBytes *packed, const char *folder, GError **error);
