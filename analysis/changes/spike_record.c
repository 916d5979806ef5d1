#include "analysis/changes/spike_record.h"

#include <math.h>

/* Spikes are counted by size: the smallest is 1.5%, and every second bin doubles that. */
enum { BINS = 16 };
static const double SMALLEST_SPIKE = 0.015;
/* How many such changes spikes may be expected to explain, for a finding and for a suspect. */
static const double FOR_A_FINDING = 0.01, FOR_A_SUSPECT = 0.05, FOR_A_SUSPECT_IN_HEALTH = 0.5;
/* It takes so many points without a spike to trust one point, if no baseline knows the series. */
enum { POINTS_TO_TRUST_ONE = 100 };

typedef struct {
    gsize series, points;
    gsize spikes[BINS];
} SpikeCounts;

struct SpikeRecord {
    GHashTable *by_benchmark[ROLE_COUNT]; /* of SpikeCounts */
};

SpikeRecord *spike_record_new(void)
{
    SpikeRecord *record = g_new(SpikeRecord, 1);
    for (SeriesRole role = 0; role < ROLE_COUNT; role++)
        record->by_benchmark[role] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return record;
}

void spike_record_free(SpikeRecord *record)
{
    for (SeriesRole role = 0; role < ROLE_COUNT; role++)
        g_hash_table_unref(record->by_benchmark[role]);
    g_free(record);
}

static int bin_of(double size)
{
    double bin = 2 * log2(size / SMALLEST_SPIKE);
    return (int)CLAMP(bin, 0, BINS - 1);
}

void spike_record_add(SpikeRecord *record, Series series, SeriesRole role, const double *values,
                      gsize count)
{
    SpikeCounts *counts = g_hash_table_lookup(record->by_benchmark[role], series.point->benchmark);
    if (!counts) {
        counts = g_new0(SpikeCounts, 1);
        g_hash_table_insert(record->by_benchmark[role], (gpointer)series.point->benchmark, counts);
    }
    counts->series++;
    counts->points += count;
    for (gsize i = 1; i + 1 < count; i++) {
        double out = values[i] - values[i - 1], back = values[i] - values[i + 1];
        double size = MIN(fabs(out), fabs(back));
        if (out * back > 0 && size >= SMALLEST_SPIKE)
            counts->spikes[bin_of(size)]++;
    }
}

/* How many changes like this one the benchmark's spikes would make by chance. */
static double expected_by_chance(const SpikeCounts *counts, const Change *change)
{
    gsize alike = 0;
    for (int bin = bin_of(change->size * 2 / 3); bin < BINS; bin++)
        alike += counts->spikes[bin];
    /* Spikes that touch were not counted. Of a share p of points, p(1 - p) show as lone ones. */
    double lone = (double)alike / (double)counts->points;
    double rate = (1 - sqrt(MAX(1 - 4 * lone, 0))) / 2;
    gsize places = change->healed ? counts->points : counts->series;
    return (double)places * pow(rate, (double)change->points);
}

static Standing judge_fresh_drop(const SpikeCounts *counts, const Change *drop)
{
    double expected = expected_by_chance(counts, drop);
    gboolean is_lone = drop->results == 1;
    if (drop->role == ROLE_SPEED)
        return !is_lone && expected <= FOR_A_FINDING ? drop->standing : NEEDS_COMPANY;
    if (drop->standing == NEEDS_COMPANY)
        return drop->role == ROLE_HEALTH ? SUSPECT : NEEDS_COMPANY;
    gboolean is_trusted =
        !is_lone || drop->scatter_is_known || counts->points >= POINTS_TO_TRUST_ONE;
    if (is_trusted && expected <= FOR_A_FINDING)
        return STANDS_ALONE;
    double most = drop->role == ROLE_HEALTH ? FOR_A_SUSPECT_IN_HEALTH : FOR_A_SUSPECT;
    return expected <= most ? SUSPECT : NEEDS_COMPANY;
}

Standing spike_record_judge(const SpikeRecord *record, const Change *change)
{
    const SpikeCounts *counts =
        g_hash_table_lookup(record->by_benchmark[change->role], change->series.point->benchmark);
    /* Spikes have no reason to begin with a new driver. */
    if (change->rollout && change->results >= MIN_LEVEL)
        return change->standing;
    if (change->kind == MOVE_FRESH)
        return judge_fresh_drop(counts, change);
    if (change->kind == MOVE_DRIFT || (change->scatter_is_known && change->role != ROLE_FOREIGN))
        return change->standing;
    return expected_by_chance(counts, change) <= FOR_A_FINDING ? change->standing : NEEDS_COMPANY;
}
