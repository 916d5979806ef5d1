/* The rows of `gpufarm gate`, for people. */
#pragma once

#include "cli/output/medium.h"

/* Adds to `notes` what the table has no room for. */
void gate_table_print(const json_t *rows, const Medium *medium, GPtrArray *notes);
