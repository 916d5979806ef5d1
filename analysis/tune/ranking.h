/* The variants of one benchmark in order, on one model and at one problem size. */
#pragma once

#include "record/observation.h"

typedef struct {
    const Point *point;
    Fields choice; /* its parameters, without the sizes */
    /* Of Observation *, the newest first. They go once it is ranked. */
    GPtrArray *figures;
    /* Why it is not ranked: the result, which for a wrong output may be another model's. */
    const Observation *obstacle;
    gboolean dropped; /* early, under a budget, so its figure is rough */

    /* ranking_sort() fills in the rest. */
    double value, standard_error;
    gsize devices, runs;
    Flags flags;
    guint rank; /* from 1; ties share one */
    gboolean tied;
} TunedVariant;

typedef struct {
    const Point *point; /* for its benchmark and version */
    const Metric *metric;
    Better better;
    const char *model, *arch;
    Fields size;
    gboolean unchecked; /* it ranks a variant of a user's kernel whose outputs were not checked */
    GPtrArray *ranked, *unranked;
} Ranking;

/* Variants within `tie` of each other, a share, are tied however exact their figures are. */
void ranking_sort(Ranking *ranking, double tie);

/* Its value over the winner's. */
double ranking_ratio(const Ranking *ranking, const TunedVariant *variant);
