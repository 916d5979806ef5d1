/* What a farm knows beside its figures. These are methods of its ObservationSource. */
#pragma once

#include "coordinator/db/db.h"
#include "record/observation_source.h"

gboolean farm_read_readings(ObservationSource *source, const GPtrArray *runs, Readings *readings,
                            GError **error);
gboolean farm_read_job_states(ObservationSource *source, GHashTable *jobs, GError **error);
gboolean farm_read_fleet(ObservationSource *source, const Filter *filter, GArray *cards,
                         GError **error);
gboolean farm_read_slot_cards(ObservationSource *source, const Run *run, GPtrArray *devices,
                              GError **error);
gboolean farm_read_baseline(ObservationSource *source, const char *name, char **text,
                            GError **error);
gboolean farm_read_kernel(ObservationSource *source, const char *hash, Arena *arena,
                          const Pb__Kernel **kernel, GError **error);
