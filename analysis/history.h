/* Series over time. A part of one would mislead, so it gives all or refuses. */
#pragma once

#include "record/observation_source.h"

typedef struct {
    Observation figure;
    const char *previous_driver;  /* set where the device's driver has changed */
    const char *previous_version; /* and where the source of a user's kernel has */
} HistoryRow;

/* HistoryRows: each series on each device, from the oldest on. A user's kernel has one history
 * for all its versions. */
GArray *history_read(ObservationSource *source, const Filter *filter, GError **error);
