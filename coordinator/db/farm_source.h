/* The farm's record, as a source of observations. A verdict reads it through a cursor, on one
 * snapshot, so that a coordinator holds a few thousand figures and not the farm's history. */
#pragma once

#include "coordinator/db/db.h"
#include "record/observation_source.h"

/* It has the Db to itself until it is freed. */
ObservationSource *farm_source_new(Db *db);
Db *farm_source_db(const ObservationSource *source);
