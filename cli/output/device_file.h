/* One card's file, from the reply of /api/v1/device with the card's `alerts` added. */
#pragma once

#include "cli/output/medium.h"

void device_file_print(const json_t *file, const Medium *medium);
void device_file_print_html(const json_t *file);
