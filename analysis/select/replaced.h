/* A question about the fleet as it is now leaves out the cards whose slots others have taken. */
#pragma once

#include "record/observation_source.h"

/* Whether the filter is about now, and names no device. */
gboolean leaves_out_replaced(const Filter *filter);
/* A set of the pool's UUIDs. It is empty for any other filter. */
GHashTable *replaced_cards_find(ObservationSource *source, const Filter *filter, GError **error);
