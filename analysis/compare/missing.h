/* Which cards a group of a comparison should have a series from, and has not. */
#pragma once

#include "analysis/select/selection.h"

/* By UUID, TRUE for each card that the farm had and cannot reach now, and FALSE for each that was
 * replaced in its slot. It is empty unless that bears on the grouping. */
GHashTable *missing_find_lost_cards(ObservationSource *source, const Selection *selection,
                                    GError **error);

/* A table from UUIDs to Runs. `baseline` has the baseline's devices with figures. `devices` has all
 * of the group's, and may be NULL. */
GHashTable *missing_find(const Grouping *grouping, GHashTable *lost_cards,
                         const DeviceList *baseline, const DeviceList *devices);
