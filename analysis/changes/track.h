/* A timeline without its spikes, with running sums that fit a step or a slope to any stretch of it
 * in constant time. */
#pragma once

#include "analysis/changes/timeline.h"

typedef struct {
    double value, time, time_squared, product;
} Sums;

typedef struct {
    gsize count;
    double offset;  /* what was taken from every value */
    double *values; /* of the points that are kept */
    double *times;
    gsize *points; /* where each is in the timeline */
    Sums *sums;    /* of those before each index */
} Track;

/* The points from `start` up to `end`. */
typedef struct {
    gsize start, end;
} Window;

/* A level up to the point `from`, another from the point `to` on, and a straight line between. */
typedef struct {
    gsize from, to;
    double before, rise;
    double gain; /* by how much it lessens the squared distances from one level */
} Fit;

/* Of the timeline's first `count` points, which are MIN_POINTS or more. */
Track track_of(const Timeline *timeline, gsize count, double deviation);
void track_clear(Track *track);
/* Takes out the points that are marked. */
void track_remove(Track *track, const gboolean *marked);

double track_mean(const Track *track, Window window);
/* The gain of a step whose new level begins at `cut`. */
double track_step_gain(const Track *track, Window window, gsize cut);
Fit track_fit(const Track *track, Window window, gsize from, gsize to);
/* How far along its way a fit is at a point: from 0 to 1. */
double track_progress(const Track *track, Fit fit, gsize index);

static inline gboolean fit_is_step(Fit fit)
{
    return fit.to == fit.from + 1;
}
