/* The known value to offer in place of one that matches nothing. */
#pragma once

#include "record/observation_source.h"

/* Of the values that the source's figures have for the dimension, the one that some pattern comes
 * nearest to matching a part of; NULL if none is near. Those of a parameter read NAME=VALUE. */
gboolean find_nearest_value(ObservationSource *source, const Dimension *dimension,
                            const char *const *patterns, const char **nearest, GError **error);
