/* The scale on which a series is judged. On it, a distance of 0.01 is about 1%. */
#pragma once

#include "analysis/verdict/side.h"

typedef struct {
    /* Logarithms if every value is above zero, and otherwise shares of the largest. */
    gboolean logarithmic;
    double largest;
    /* Whole numbers may flicker by one, however steady the few at hand are. This is the deviation
     * that such a flicker has, or 0. */
    double least_noise;
} Scale;

/* For the values of one card or more. */
Scale scale_for(const Cards *cards);

double scale_value(Scale scale, double place);
/* The places of a card's values. Free with g_free(). */
double *scale_places(Scale scale, const Card *card);

/* The distance that a rise by `share` covers; a fall is a negative share. */
double scale_distance(Scale scale, double share);
/* Whether a move by `distance` changes a value by `share` or more, up or down. */
gboolean scale_reaches(Scale scale, double distance, double share);

/* Devices' figures for one series, each device as the median of its runs. */
typedef struct {
    gsize count, runs;
    double *centres;
    /* The variance of each centre, as a multiple of that of a run. */
    double *shares;
    /* Of the runs about their own device's mean; runs - count degrees of freedom. */
    double squares;
} Devices;

/* Of cards that all have figures. */
Devices devices_of(Scale scale, const Cards *cards);
void devices_clear(Devices *devices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Devices, devices_clear)
