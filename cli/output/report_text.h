/* The reply of `report`, for people to read. */
#pragma once

#include "base/json.h"

void report_print_text(const json_t *report);
void report_print_markdown(const json_t *report);
