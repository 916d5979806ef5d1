/* How often each benchmark has lone spikes, on any card. Among many series that do, some will by
 * chance have theirs all in a row, or only at the end. */
#pragma once

#include "analysis/changes/change.h"

typedef struct SpikeRecord SpikeRecord;

SpikeRecord *spike_record_new(void);
void spike_record_free(SpikeRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpikeRecord, spike_record_free)

void spike_record_add(SpikeRecord *record, Series series, SeriesRole role, const double *values,
                      gsize count);
/* Of a change in a series that was added. */
Standing spike_record_judge(const SpikeRecord *record, const Change *change);
