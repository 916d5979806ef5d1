/* Judges a card by what its agent, or the command that measured it, tells of it. */
#pragma once

#include "analysis/check/check.h"

/* Adds to the verdict's reasons, and says whether the card is absent. */
void judge_presence(const FleetCard *known, gboolean has_results, CardVerdict *verdict);
