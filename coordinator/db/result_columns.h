/* Results as the arrays that store_results.sql takes. */
#pragma once

#include "coordinator/db/column.h"
#include "proto/record.pb-c.h"

/* Of DbColumns, in the order of the query's parameters. */
GPtrArray *result_columns_new(Pb__Result *const *results, gsize count);
