#include "tests/support/synthetic_histories.h"

#include "analysis/changes/changes.h"
#include "tests/support/made_up.h"

#include <math.h>
#include <stdlib.h>

const char *const NOISE_KINDS[] = {"normal",      "two spikes", "flicker",    "correlated",
                                   "exponential", "log-normal", "occasional", "two levels",
                                   "nightly",     NULL};
const char *const SHAPES[] = {"flat", "step", "drift", "drop", "dip", NULL};

static const double NOISE = 0.01;

/* `share` is the series' own, from 0 to 1. */
static double next_noise(GRand *random, NoiseKind kind, double share, double previous)
{
    double ordinary = NOISE * made_up_noise(random), chance = g_rand_double(random);
    switch (kind) {
    case NOISE_FLICKER:
        return (chance < 0.05 + 0.9 * share) / 32.0;
    case NOISE_CORRELATED:
        return 0.5 * previous + sqrt(0.75) * ordinary;
    case NOISE_EXPONENTIAL:
        return -NOISE * log1p(-chance);
    case NOISE_LOG_NORMAL:
        return NOISE * exp(ordinary / NOISE);
    case NOISE_OCCASIONAL:
        return ordinary + (chance < 0.01 + 0.09 * share) * g_rand_double_range(random, 0.05, 0.5);
    case NOISE_TWO_LEVELS:
        return ordinary + (chance < 0.05 + 0.9 * share) * 0.1;
    default:
        return ordinary;
    }
}

static double *draw_noise(GRand *random, HistoryCase history)
{
    double *noise = g_new0(double, history.nights);
    double share = g_rand_double(random), previous = NOISE * made_up_noise(random);
    for (int i = 0; i < history.nights; i++)
        noise[i] = previous = next_noise(random, history.noise, share, previous);
    if (history.noise == NOISE_TWO_SPIKES) {
        int first = g_rand_int_range(random, 0, history.nights);
        noise[first] += 0.2;
        noise[(first + g_rand_int_range(random, 1, history.nights)) % history.nights] += 0.2;
    }
    return noise;
}

static gint64 *draw_times(GRand *random, HistoryCase history)
{
    gint64 *times = g_new0(gint64, history.nights);
    for (int i = 1; i < history.nights; i++) {
        double hours = history.uneven ? 4 - 20 * log1p(-g_rand_double(random)) : 24;
        times[i] = times[i - 1] + (gint64)(hours * G_TIME_SPAN_HOUR);
    }
    return times;
}

/* The first night of what happens. */
static int draw_start(GRand *random, HistoryCase history)
{
    if (history.shape == SHAPE_STEP)
        return g_rand_int_range(random, history.nights / 10, history.nights * 9 / 10 + 1);
    if (history.shape == SHAPE_DIP)
        return g_rand_int_range(random, 5, history.nights - history.length - 4);
    return history.nights - history.length;
}

/* How much of the size applies. */
static double share_at(HistoryCase history, const gint64 *times, int start, int night)
{
    if (night < start || (history.shape == SHAPE_DIP && night >= start + history.length))
        return 0;
    if (history.shape != SHAPE_DRIFT)
        return 1;
    return (double)(times[night] - times[start]) /
           (double)(times[history.nights - 1] - times[start]);
}

static void add_series(ObservationSource *source, GRand *random, HistoryCase history,
                       Observation figure, const gint64 *times, int start)
{
    g_autofree double *noise = draw_noise(random, history);
    gboolean nightly = history.noise == NOISE_NIGHTLY;
    double size = history.size * (history.shape == SHAPE_STEP && g_rand_boolean(random) ? -1 : 1);
    for (int night = 0; night < history.nights; night++) {
        for (int run = 0; run < (nightly ? 3 : 1); run++) {
            double own = noise[night] + (nightly ? NOISE / 5 * made_up_noise(random) : 0);
            figure.time_us = times[night] + run * G_TIME_SPAN_MINUTE;
            figure.value = 32 * (1 + size * share_at(history, times, start, night)) * (1 + own);
            memory_source_append(source, &figure);
        }
    }
}

static gboolean has_shape(const Change *change, Shape shape)
{
    return change->verdict == VERDICT_WORSE && change->healed == (shape == SHAPE_DIP) &&
           (change->kind == MOVE_DRIFT) == (shape == SHAPE_DRIFT);
}

static HistoryOutcome outcome_of(const GArray *findings, HistoryCase history, const int *starts)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    for (guint f = 0; f < findings->len; f++) {
        const GPtrArray *changes = g_array_index(findings, Finding, f).changes;
        for (guint i = 0; i < changes->len; i++) {
            const Change *change = changes->pdata[i];
            const int *start = &starts[change->series.point->params.items[0]->integer];
            gboolean placed =
                change->kind != MOVE_DRIFT && labs(change->time_us / G_TIME_SPAN_DAY - *start) <= 2;
            if (history.shape != SHAPE_STEP || placed)
                g_hash_table_add(counted, (gpointer)start);
        }
    }
    gboolean one_right =
        findings->len == 1 &&
        has_shape(finding_lead(&g_array_index(findings, Finding, 0)), history.shape);
    return (HistoryOutcome){(int)g_hash_table_size(counted), one_right};
}

HistoryOutcome synthetic_changes(GRand *random, HistoryCase history)
{
    g_autoptr(ObservationSource) source = memory_source_new();
    const Run *run = made_up_run(source, (Run){.device = "0"});
    g_autofree gint64 *times = draw_times(random, history);
    g_autofree int *starts = g_new0(int, history.series);
    for (int n = 0; n < history.series; n++) {
        starts[n] = n == 0 || history.shape == SHAPE_STEP ? draw_start(random, history) : starts[0];
        Observation figure = made_up_figure(run, made_up_series(source, n, LOWER), 0, 0);
        add_series(source, random, history, figure, times, starts[n]);
    }
    g_autoptr(Changes) changes =
        find_changes(source, &(ChangesOptions){&NO_FILTER, CHANGES_MIN_SIZE}, NULL);
    HistoryOutcome outcome = outcome_of(changes->findings, history, starts);
    outcome.tripped = changes->gate.tally.findings > 0;
    return outcome;
}
