/* A run in a table, as `runs`, `exclude` and `restore` show them. */
#pragma once

#include "base/json.h"
#include "cli/output/table.h"

void run_fill_line(Line *line, const json_t *row);
