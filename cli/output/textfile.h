/* A check's answer as a file for the textfile collector of Prometheus's node exporter. */
#pragma once

#include "base/json.h"

/* Replaces the file at once. `status` is that of the whole check, and `rows` may be NULL. With
 * `keeps_others`, the lines of cards that are not among the rows stay. */
gboolean textfile_write(const char *path, const char *status, const json_t *rows,
                        gboolean keeps_others, GError **error);
