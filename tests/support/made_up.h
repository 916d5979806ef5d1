/* Made-up figures in a source in memory, for tests of the verdicts that need no files. */
#pragma once

#include "record/memory_source.h"

/* The series numbered `n` of the benchmark "made.up". */
Series made_up_series(ObservationSource *source, int n, Better better);
/* `draft` needs only what matters to the test, and a device. */
const Run *made_up_run(ObservationSource *source, Run draft);
/* Not yet in any source. */
Observation made_up_figure(const Run *run, Series series, gint64 time_us, double value);
/* From the standard normal distribution. */
double made_up_noise(GRand *random);

extern const Filter NO_FILTER;
