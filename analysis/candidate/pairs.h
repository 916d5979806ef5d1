/* Sorts what a gate has measured into pairs: a point of the base, and its counterpart in the
 * candidate. The two may differ in version, in name, and in what neither sweeps. */
#pragma once

#include "record/observation.h"

/* Each run has this tag, with one of GATE_TAG_VALUES. */
#define GATE_TAG "gate"
enum { BASE, CANDIDATE, BOTH };
extern const char *const GATE_TAG_VALUES[BOTH];

typedef struct {
    const Point *points[BOTH]; /* one of them may be NULL */
    const char *model;
    GPtrArray *observations[BOTH]; /* in the order given */
} Pair;

/* The one that it goes by. */
static inline const Point *pair_point(const Pair *pair)
{
    return pair->points[pair->points[CANDIDATE] ? CANDIDATE : BASE];
}

/* A Pair for each model that has either point. They point into the array of Observations. */
GPtrArray *pairs_find(const GArray *observations);
