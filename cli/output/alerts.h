#pragma once

#include "base/json.h"

/* Rows of GET /api/v1/alerts, for people: those that stand first, and of them the critical. */
void alerts_print_table(const json_t *rows);
/* The same, with all their evidence. */
void alerts_print_detail(const json_t *rows);
