/* Keeps a cache within its room. */
#pragma once

#include <glib.h>

/* Removes the files and folders that were modified longest ago, until the rest fit. Those whose
 * names are in the set `spared`, which may be NULL, stay and are not counted. */
void trim_folder(const char *folder, gint64 room, GHashTable *spared);
