/* Finds the levels of a memory hierarchy in a curve of latency against footprint. */
#pragma once

#include <glib.h>

typedef struct {
    double x, y;
} CurvePoint;

typedef struct {
    double first, last; /* the footprints between which it was seen */
    /* Whether the curve goes on above it, so that `last` is the most that the level was seen to
     * hold. */
    gboolean outgrown;
    double flat_first, flat_last; /* the part of it whose median is its latency */
} Level;

/* `points` are CurvePoints, in rising order of x. Returns Levels, fastest first. */
GArray *levels_find(const GArray *points);
