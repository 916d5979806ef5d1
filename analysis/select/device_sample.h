/* A few devices that stand for a fleet. */
#pragma once

#include "record/observation_source.h"

/* The latest Observation of each device that passes the filter, by model and then by value. */
GArray *devices_rank(ObservationSource *source, const Filter *filter, GError **error);

/* The UUIDs of about `count` of those. Each model has an equal share, and two at least: its lowest,
 * its highest, and others at even steps between. */
GStrv devices_sample(const GArray *ranked, gsize count);
