/* PostgreSQL's pg_dump and pg_restore, on the database of the farm that a command is for. */
#pragma once

#include "cli/command.h"
#include "cli/private/farm_dir.h"

#include <stdio.h>

/* Sets `url` to $GPUFARM_DATABASE_URL, or to NULL if the command is for a private farm. */
gboolean dump_find_database(const Invocation *invocation, const char **url, GError **error);

/* `farm` is the private farm that has this database, or NULL. */
gboolean dump_write(const FarmDir *farm, const char *url, FILE *to, GError **error);
/* All or nothing, into a database that holds no farm. */
gboolean dump_read(const FarmDir *farm, const char *url, FILE *from, GError **error);
