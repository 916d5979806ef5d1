/* Searches one series on one card, and tells what happened to it. */
#pragma once

#include "analysis/changes/change.h"
#include "analysis/changes/spike_record.h"

typedef struct {
    SeriesRole role;
    double scatter;  /* between runs, as a share; 0 if it is not known */
    double min_size; /* a smaller change, as a share, is never reported */
} SeriesRule;

/* Of a device with two figures or more. Appends Changes, whose texts go into `pool`. */
void series_search(const DeviceSeries *device, SeriesRule rule, ObservationPool *pool,
                   SpikeRecord *spikes, GArray *changes);
