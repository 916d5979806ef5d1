/* Commands that show a card's faults to someone who has the card, and no farm. */
#pragma once

#include "analysis/check/check.h"

/* The first measures and judges it again. The others are NVIDIA's, for each cause that has one. */
GStrv demonstrate_faults(const CardVerdict *verdict);
