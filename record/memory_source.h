/* Results in memory, kept as a farm would keep them if they were imported: a figure that comes
 * twice is there once, and one that contradicts another is refused. */
#pragma once

#include "record/card_names.h"
#include "record/observation_source.h"

ObservationSource *memory_source_new(void);

/* What is added next is of this file. One that is `apart` may repeat or contradict the others. */
void memory_source_begin_file(ObservationSource *source, const char *name, gboolean apart);
gboolean memory_source_add(ObservationSource *source, const Pb__Run *run, const Pb__Result *result,
                           GError **error);
/* Completes a run that came before with the readings from its end. */
void memory_source_add_readings(ObservationSource *source, const Pb__Run *message);
/* A card that should have results, whatever the filter. */
void memory_source_expect(ObservationSource *source, FleetCard card);
/* How many of this file's figures an earlier file has with another value, which stays. */
gint64 memory_source_differing(const ObservationSource *source);
/* One that is made from the source's pool. Nothing is checked. */
void memory_source_append(ObservationSource *source, const Observation *observation);
/* All its Observations, in the order they were added. */
const GArray *memory_source_observations(const ObservationSource *source);

/* Of the devices that have results. */
CardDirectory memory_source_directory(ObservationSource *source);
