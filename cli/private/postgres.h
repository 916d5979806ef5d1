#pragma once

#include "cli/private/farm_dir.h"

/* Starts the farm's own PostgreSQL, creating its database the first time. It listens on loopback
 * alone, and asks everyone for the password. */
gboolean postgres_start(const FarmDir *farm, GError **error);

/* The path of one of PostgreSQL's programs, of the farm's version. With no farm, the newest. */
char *postgres_find_program(const FarmDir *farm, const char *name, GError **error);
