/* Finds the values that lie apart from the rest of a sample. */
#pragma once

#include <glib.h>

/* The smallest sample in which one can. */
enum { STRAYS_LEAST_SAMPLE = 5 };

typedef struct {
    gsize index;
    double centre;     /* the mean of the rest */
    double deviations; /* how far above that it lies; negative below */
    double chance;     /* that a given value like the rest lies so far out, on that side */
} Stray;

/* Strays whose chance is `most_chance` or less; at most a third of the sample. `least_noise` is,
 * for each value, a deviation that it is allowed however close together the rest are. */
GArray *strays_find(const double *values, const double *least_noise, gsize count,
                    double most_chance);
