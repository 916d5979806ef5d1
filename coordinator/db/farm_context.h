/* What a farm knows beside its figures. These are methods of its ObservationSource. */
#pragma once

#include "coordinator/db/db.h"
#include "record/observation_source.h"

gboolean farm_read_readings(Db *db, ObservationPool *pool, const GPtrArray *runs,
                            Readings *readings, GError **error);
gboolean farm_read_job_states(Db *db, ObservationPool *pool, GHashTable *jobs, GError **error);
gboolean farm_read_fleet(Db *db, ObservationPool *pool, const Filter *filter, GArray *cards,
                         GError **error);
gboolean farm_read_slot_cards(Db *db, ObservationPool *pool, const Run *run, GPtrArray *devices,
                              GError **error);
gboolean farm_read_baseline(Db *db, const char *name, char **text, GError **error);
gboolean farm_read_kernel(Db *db, const char *hash, Arena *arena, const Pb__Kernel **kernel,
                          GError **error);
