/* What a runner gives the harness, and the parts of a trial that only runners use. */
#pragma once

#include "base/wire.h"
#include "kernels/harness/trial.h"
#include "proto/runner.pb-c.h"

typedef struct {
    const Benchmark *benchmark;
    void (*measure)(Trial *trial);
    const char *source_name; /* FAMILY_NAME */
} BenchmarkEntry;

/* Whether other processes are using a device. */
typedef enum { TENANTS_NONE, TENANTS_PRESENT, TENANTS_UNKNOWN } Tenants;

typedef struct {
    const BenchmarkEntry *entries; /* ends with a zeroed one */
    /* Sampling stops when the median's interval reaches no further than this share of it to either
     * side. A figure that ends with twice as much is flagged noisy. */
    double precision;

    void (*discover)(Arena *arena, const Pb__RunnerRequest *request, Pb__Inventory *inventory);
    /* Readies the device for one benchmark, and fills in the run's device, toolkit, hash and
     * first readings. For a probe, `entry` is NULL. Fails with ERROR_DENIED if the device works,
     * but is not to be had. */
    gboolean (*open)(Arena *arena, const Pb__RunnerRequest *request, const BenchmarkEntry *entry,
                     Pb__Run *run, GError **error);
    void (*begin_trial)(Trial *trial, const Benchmark *benchmark);
    /* FALSE if the trial has left this process unable to use the device; with ERROR_UNAVAILABLE if
     * that is the device's or the driver's doing. */
    gboolean (*end_trial)(Trial *trial, Arena *arena, Pb__Telemetry **telemetry, GError **error);
    /* Asked before `open` and after each trial; sets *who if there are any. May be NULL. */
    Tenants (*find_tenants)(Arena *arena, const char *uuid, char **who);
    /* Entries like those above, for a user's kernel alone. May be NULL. */
    const BenchmarkEntry *(*adopt_kernel)(Arena *arena, const Pb__RunnerRequest *request,
                                          GError **error);
    /* Adds the last readings, and frees the device of all that the run has left on it. `failed` if
     * any point has. TRUE if `open` may be called again. May be NULL. */
    gboolean (*close)(Arena *arena, gboolean failed, Pb__RunEnd *end);
    /* To the event that has a point's result. May be NULL. */
    void (*add_outputs)(const Trial *trial, Pb__RunnerEvent *event);

    /* The tool runner's alone. The first gives its entries, which depend on the request. */
    const BenchmarkEntry *(*adopt_tool)(Arena *arena, const Pb__RunnerRequest *request,
                                        GError **error);
    /* The card on which `find_tenants` has last found any. */
    const char *(*occupied_card)(void);
} Backend;

/* The whole of a runner's main(): answers the requests on standard input. */
int harness_serve(const Backend *backend, const char *program_name);

Pb__OfferedBenchmark *benchmark_offer(Arena *arena, const Benchmark *benchmark);
/* Ends with NULL. */
const char *const *request_hidden_paths(Arena *arena, const Pb__RunnerRequest *request);

/* Refuses a point that lacks a parameter, has an unknown one, or is out of range. */
Trial *trial_new(Arena *arena, const Benchmark *benchmark, const Pb__Point *point, double precision,
                 GError **error);
/* What a look at the start or the end of the trial found. */
void trial_note_tenants(Trial *trial, Tenants tenants);
void tenants_flag_figure(Arena *arena, Tenants tenants, Pb__Figure *figure);
Tenants trial_tenants(const Trial *trial);
/* Called about once a second in a trial_sustain(), which it ends early by returning FALSE. */
void trial_set_heartbeat(Trial *trial, gboolean (*heartbeat)(Trial *trial, gpointer data),
                         gpointer data);
/* One for each metric, or 0 where there is none yet. A trial that is clearly behind in all that it
 * times ends early, with its few samples flagged as noisy. */
void trial_set_figures_to_beat(Trial *trial, const double *figures);
/* One short step of a long wait. The heartbeat goes on, so the wait does not pass for a hang. */
void trial_pause(Trial *trial, gulong microseconds);
/* The reason given to trial_refuse(), or NULL. */
const char *trial_refusal(const Trial *trial);
Pb__Result *trial_conclude(Trial *trial, Pb__Telemetry *telemetry);
