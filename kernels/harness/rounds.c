/* How many rounds a trial gets, how long each is, and which of them count. */
#include "catalogue/tuning.h"
#include "kernels/harness/trial_state.h"

#include <math.h>

/* With nine samples the 95% interval of the median first leaves out both extremes. Two rounds at
 * least, so that the interval also covers what changes between launches. */
enum { MIN_SAMPLES = 9, MIN_ROUNDS = 2, MAX_REPEAT_GROWTH = 64 };
/* For a metric that some rounds do not give, which might never come to enough samples. */
enum { MAX_ROUNDS = 8 * MAX_SAMPLES };
static const gint64 SAMPLING_BUDGET_US = 50000;
static const gint64 SUSTAINED_WARM_UP_US = 1000000, HEARTBEAT_US = 1000000;
static const double SHORTEST_ROUND_S = 1e-3;

guint64 trial_repeats(Trial *trial, guint64 most)
{
    trial->most_repeats = most;
    return trial->repeats;
}

void trial_took(Trial *trial, double seconds)
{
    trial->round_s = seconds;
}

gboolean trial_is_warm(const Trial *trial)
{
    return trial->warm_rounds > 0;
}

/* FALSE once the last round was long enough, or could not be longer. */
static gboolean lengthen_round(Trial *trial)
{
    guint64 growth = 1;
    while (growth < MAX_REPEAT_GROWTH && trial->round_s * (double)growth < SHORTEST_ROUND_S &&
           2 * growth * trial->repeats <= trial->most_repeats)
        growth *= 2;
    trial->repeats *= growth;
    return growth > 1;
}

void trial_set_heartbeat(Trial *trial, gboolean (*heartbeat)(Trial *trial, gpointer data),
                         gpointer data)
{
    trial->heartbeat = heartbeat;
    trial->heartbeat_data = data;
}

void trial_take_fewest_samples(Trial *trial)
{
    trial->takes_fewest = TRUE;
}

void trial_sustain(Trial *trial, gint64 seconds)
{
    trial->sustained_us = seconds * G_USEC_PER_SEC;
    trial->started_us = trial->last_heartbeat_us = g_get_monotonic_time();
}

/* One a second, as far as the samples reach. */
static guint sustained_rounds(const Trial *trial)
{
    return CLAMP(trial->sustained_us / G_USEC_PER_SEC, MIN_SAMPLES, MAX_SAMPLES);
}

/* FALSE if the trial should give way. */
static gboolean beat_if_due(Trial *trial, gint64 now_us)
{
    if (!trial->heartbeat || now_us - trial->last_heartbeat_us < HEARTBEAT_US)
        return TRUE;
    trial->last_heartbeat_us = now_us;
    return trial->heartbeat(trial, trial->heartbeat_data);
}

void trial_pause(Trial *trial, gulong microseconds)
{
    g_usleep(microseconds);
    beat_if_due(trial, g_get_monotonic_time());
}

gboolean trial_round_lasts(Trial *trial)
{
    gint64 now_us = g_get_monotonic_time();
    trial->interrupted |= !beat_if_due(trial, now_us);
    if (!trial_ok(trial) || trial->interrupted)
        return FALSE;
    if (!trial_is_warm(trial))
        return now_us - trial->started_us < SUSTAINED_WARM_UP_US;
    return now_us - trial->warm_since_us <
           trial->sustained_us * trial->warm_rounds / sustained_rounds(trial);
}

static gboolean needs_more_samples(const Trial *trial)
{
    if (trial->sustained_us)
        return trial->warm_rounds < sustained_rounds(trial) && !trial->interrupted;
    gboolean in_time =
        !trial->takes_fewest && g_get_monotonic_time() - trial->warm_since_us < SAMPLING_BUDGET_US;
    gboolean needed = trial->warm_rounds < MIN_ROUNDS;
    for (gsize m = 0; trial->benchmark->metrics[m].name && !needed; m++) {
        const Samples *samples = &trial->samples[m];
        if (samples->exact || samples->count == 0 || samples->count == MAX_SAMPLES)
            continue;
        needed = samples->count < MIN_SAMPLES ||
                 (in_time &&
                  !is_within(median_interval(samples->values, samples->count), trial->precision));
    }
    return needed && trial->warm_rounds < MAX_ROUNDS;
}

void trial_set_figures_to_beat(Trial *trial, const double *figures)
{
    trial->to_beat = figures;
}

/* A disturbance only ever slows a sample, so the best one speaks for the variant. */
static gboolean is_behind(const Samples *samples, Better better, double to_beat, double margin)
{
    double best = samples->warm_up;
    for (gsize i = 0; i < samples->count; i++)
        best = (better == LOWER ? fmin : fmax)(best, samples->values[i]);
    return better == LOWER ? best > to_beat * margin : best * margin < to_beat;
}

/* In every metric that is timed. The cold and the warm launches thus have to agree, and a variant
 * stays in if it might win by any metric. */
static gboolean has_clearly_lost(const Trial *trial)
{
    static const double MARGINS[] = {1.15, 1.08, 1.04}; /* by the rounds since warm-up */
    double margin = MARGINS[MIN(trial->warm_rounds, G_N_ELEMENTS(MARGINS) - 1)];
    gboolean timed = FALSE;
    for (gsize m = 0; trial->to_beat && trial->benchmark->metrics[m].name; m++) {
        const Samples *samples = &trial->samples[m];
        if (samples->warm_up == 0)
            continue;
        if (trial->to_beat[m] == 0 ||
            !is_behind(samples, trial->benchmark->metrics[m].better, trial->to_beat[m], margin))
            return FALSE;
        timed = TRUE;
    }
    return timed;
}

/* With no other sample, that of the warm-up has to do. */
static void drop(Trial *trial)
{
    trial->dropped = TRUE;
    trial_fact_text(trial, DROPPED_FACT, "clearly slower than an earlier variant");
    for (gsize m = 0; trial->benchmark->metrics[m].name; m++) {
        Samples *samples = &trial->samples[m];
        if (samples->count == 0 && samples->warm_up > 0)
            samples->values[samples->count++] = samples->warm_up;
    }
}

gboolean trial_next_round(Trial *trial)
{
    if (!trial_ok(trial))
        return FALSE;
    if (!trial->started) {
        trial->started = TRUE;
        return TRUE;
    }
    if (!trial_is_warm(trial)) {
        if (lengthen_round(trial))
            return TRUE;
        trial->warm_since_us = g_get_monotonic_time();
    } else if (!needs_more_samples(trial)) {
        return FALSE;
    }
    if (has_clearly_lost(trial)) {
        drop(trial);
        return FALSE;
    }
    trial->warm_rounds++;
    return TRUE;
}
