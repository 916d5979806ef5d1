#pragma once

#include "coordinator/db/db.h"

/* Gives each schedule that is due its turn: a job, or a note of why there is none. Any number of
 * coordinators may call this at once. */
gboolean schedules_fire(Db *db, GError **error);
