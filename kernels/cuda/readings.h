/* What a card tells of its own state, at a run's start and end; docs/method.md lists it. What it
 * does not tell is left out. */
#pragma once

#include "base/fields.h"
#include "kernels/cuda/nvml.h"

Fields readings_at_start(Arena *arena, NvmlCard *card);
/* The same, and the Xids since. After a failure it waits a moment for one. */
Fields readings_at_end(Arena *arena, NvmlCard *card, gboolean failed);
