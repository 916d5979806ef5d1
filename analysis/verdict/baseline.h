/* Which group of a comparison the others are measured against. */
#pragma once

#include "analysis/compare.h"

/* The name of one of the options' groups, of which there is at least one. */
const char *baseline_choose(const CompareOptions *options, GError **error);
