/* The agents' side of the coordinator. */
#pragma once

#include "common/curve.h"

typedef struct Fleet Fleet;

/* Serves from the default main loop. */
Fleet *fleet_start(const char *address, const CurvePair *farm_key, const char *database_url,
                   int lease_s, GError **error);
void fleet_stop(Fleet *fleet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fleet, fleet_stop)
