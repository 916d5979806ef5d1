/* A trial is the measuring of one point. The benchmark sets up, runs rounds and checks its output;
 * the harness decides how many rounds, which of them count, and what the samples come to.
 *
 * A trial that has failed, or proved unsupported, stays so: later calls do nothing and no further
 * round starts. A benchmark therefore needs no error handling of its own. */
#pragma once

#include "base/fields.h"
#include "catalogue/benchmark.h"

typedef struct Trial Trial;

/* A number, or the index of a choice. */
gint64 trial_param(const Trial *trial, const char *name);
const char *trial_choice(const Trial *trial, const char *name);
/* As the point has them. */
Fields trial_params(const Trial *trial);
/* For a user's kernel, whose parameters no descriptor declares. NULL if the point lacks it. */
const char *trial_param_text(const Trial *trial, const char *name);

/* TRUE while the harness wants another round. The first rounds warm up, and are not kept. */
gboolean trial_next_round(Trial *trial);
gboolean trial_is_warm(const Trial *trial);

/* Stops at the fewest samples that give an interval, where more would not make it tight. */
void trial_take_fewest_samples(Trial *trial);
/* In place of sampling until the median is known: after a second's warm-up, rounds of equal length
 * fill this time. Each does its work again while trial_round_lasts(). */
void trial_sustain(Trial *trial, gint64 seconds);
gboolean trial_round_lasts(Trial *trial);

/* Whether another process is known to be using the device. */
gboolean trial_has_tenant(const Trial *trial);

/* How often to repeat the work in this round: a power of two up to `most`, which the harness
 * raises during warm-up until a round is long enough to time well. */
guint64 trial_repeats(Trial *trial, guint64 most);
/* How long the round's timed work took. The gpu_time functions call this. */
void trial_took(Trial *trial, double seconds);

/* One sample. A round may give several of each metric. */
void trial_record(Trial *trial, const char *metric, double value);
/* A figure that is counted and not timed, and so has no samples. */
void trial_record_exact(Trial *trial, const char *metric, double value);
/* Of the samples so far; 0 if there is none. */
double trial_median(const Trial *trial, const char *metric);
/* Fails the trial if the metric's median is above what the hardware can do. */
void trial_limit(Trial *trial, const char *metric, double most, const char *limit_name);
/* Fails the trial if the kernel's output is not what the host worked out. */
void trial_check(Trial *trial, const char *what, guint64 got, guint64 expected);

/* How the point was run on this device. A later value replaces an earlier one. */
void trial_fact(Trial *trial, const char *name, double value);
void trial_fact_text(Trial *trial, const char *name, const char *value);

/* The reason names the limit of the hardware that stands in the way. */
void trial_unsupported(Trial *trial, const char *format, ...) G_GNUC_PRINTF(2, 3);
void trial_fail(Trial *trial, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The card could do it, but the machine lacks something. The task fails, and leaves no result that
 * could be held against the card. */
void trial_refuse(Trial *trial, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Keeps the figures, and flags them as doubtful. The first warning stands. */
void trial_warn(Trial *trial, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Puts words before the reason of a trial that has ended. */
void trial_prefix_reason(Trial *trial, const char *prefix);
gboolean trial_ok(const Trial *trial);

/* Zero-filled host memory that lasts as long as the trial. */
gpointer trial_scratch(Trial *trial, gsize size);
