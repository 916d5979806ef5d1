/* Gathers each card's latest figures, runs and failures, for check.c to judge. Private to
 * analysis/check/. */
#pragma once

#include "analysis/check/check.h"

typedef struct {
    CardVerdict *verdict;
    const Run *newest;
    GHashTable *runs;       /* the time of a result of each */
    GHashTable *benchmarks; /* the version and time of each one's last figure */
} GatheredCard;

typedef struct {
    ObservationSource *source;
    const CheckOptions *options;
    GHashTable *devices;    /* GatheredCard by UUID */
    GHashTable *users_runs; /* the set of Runs of users' kernels and programs */
    gint64 replaced;
} Checker;

void card_verdict_free(gpointer data);
void gathered_card_free(gpointer data);

/* Adds it if it is new. */
GatheredCard *gathered_card(Checker *checker, const char *device);
gboolean gather_results(Checker *checker, Coverage *coverage, GError **error);

/* Its newest run, and those of the day before that. */
void add_recent_runs(const GatheredCard *gathered, GPtrArray *runs);
