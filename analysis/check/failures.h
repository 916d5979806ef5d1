/* Judges a card's results that gave no figure. */
#pragma once

#include "analysis/check/reasons.h"
#include "record/observation.h"

#define OCCUPIED "another process was on the card"
#define BUSY ((Reason){CARD_UNKNOWN, CAUSE_BUSY})

/* A wrong bit from our own kernels, or a fault that the driver lays on the hardware, fails the
 * card. Returns whether it is one of those. */
gboolean judge_failure(const Observation *result, GArray *reasons);
/* One of coverage_gaps(). Unless it fails the card, it leaves its health unknown at most. */
void judge_gap(const Observation *gap, gboolean is_recent, GArray *reasons);
