/* Shared by trial.c, which keeps a trial's samples and makes its result, and rounds.c. */
#pragma once

#include "base/statistics.h"
#include "kernels/harness/backend.h"

enum { MAX_SAMPLES = 64 };

typedef struct {
    double values[MAX_SAMPLES];
    gsize count;
    gboolean exact;
    double warm_up; /* what the last round of warm-up gave, or 0 */
    double limit;
    const char *limit_name;
} Samples;

struct Trial {
    Arena *arena;
    const Benchmark *benchmark;
    double precision;
    gint64 *params;
    Samples *samples; /* one for each metric */
    Pb__Result *result;

    gboolean started, checked, takes_fewest, refused;
    Tenants tenants;
    guint warm_rounds; /* rounds begun since warm-up ended */
    gint64 warm_since_us;
    guint64 repeats, most_repeats;
    double round_s;

    const double *to_beat; /* in a race */
    gboolean dropped;

    /* For trial_sustain(). */
    gint64 sustained_us, started_us, last_heartbeat_us;
    gboolean interrupted;
    gboolean (*heartbeat)(Trial *trial, gpointer data);
    gpointer heartbeat_data;
};

static inline gboolean is_within(Interval median, double share)
{
    return (median.high - median.low) / 2 <= share * median.value;
}
