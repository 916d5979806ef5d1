/* What a point of a user's kernel was compiled to. */
#pragma once

#include "proto/record.pb-c.h"

/* What ptxas said, and the SASS if nvdisasm is at hand. */
void print_machine_code(const Pb__Code *code);
