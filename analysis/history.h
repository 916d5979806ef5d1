/* Series over time. A part of one would mislead, so it gives all of a device's or none. */
#pragma once

#include "record/observation_source.h"

enum { HISTORY_MAX_ROWS = 20000 };

typedef struct {
    Observation figure;
    const char *previous_driver;  /* set where the device's driver has changed */
    const char *previous_version; /* and where the source of a user's kernel has */
} HistoryRow;

/* HistoryRows: each series on each device, from the oldest on. A user's kernel has one history
 * for all its versions. If `fit` is not 0 and more figures than that match, it gives those of a
 * sample of the devices. */
GArray *history_read(ObservationSource *source, const Filter *filter, gint64 fit,
                     gsize *devices_left_out, GError **error);
