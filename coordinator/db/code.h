/* The machine code that comes with results. Each is stored once. */
#pragma once

#include "coordinator/db/batch.h"
#include "coordinator/db/db.h"

gboolean code_store(Db *db, const Batch *batch, GError **error);

/* Leaves *code NULL if the farm lacks it. */
gboolean code_load(Db *db, const char *id, Arena *arena, Pb__Code **code, GError **error);
