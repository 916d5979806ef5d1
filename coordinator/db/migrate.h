#pragma once

#include "coordinator/db/db.h"

/* Applies the files of sql/migrations that the database lacks, in order and all or nothing. Refuses
 * a database that a newer gpufarm has migrated. */
gboolean db_migrate(Db *db, GError **error);
