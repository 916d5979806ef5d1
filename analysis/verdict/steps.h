/* Finds where a series over time moves from one level to another, and stays. */
#pragma once

#include <glib.h>

/* A level lasts for this many points; anything shorter is a spike. */
enum { STEPS_LEAST_LEVEL = 3, STEPS_LEAST_POINTS = 2 * STEPS_LEAST_LEVEL };

typedef struct {
    gsize at;               /* the first point of the new level */
    gsize earliest, latest; /* what else `at` could well be */
    double before, after;   /* the levels */
    double chance;          /* that a flat series shows a step this clear anywhere */
} Step;

/* Steps whose chance is `most_chance` or less, in order. The noise is taken to have a deviation of
 * at least `least_noise`. */
GArray *steps_find(const double *values, gsize count, double least_noise, double most_chance);
