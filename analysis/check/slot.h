/* Blames the slot for a fault that stayed there when its card was changed. */
#pragma once

#include "analysis/check/check.h"

/* `newest` is the run behind the verdict. It rewrites the reasons that are the slot's. */
gboolean blame_slot(ObservationSource *source, const Baseline *baseline, const Run *newest,
                    CardVerdict *verdict, GError **error);
