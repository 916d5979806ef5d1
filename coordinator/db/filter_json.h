#pragma once

#include "record/filter.h"

/* As JSON, for farm.filtered_runs() and its like. */
char *filter_to_sql(const Filter *filter);
