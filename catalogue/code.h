/* The machine code that goes with a result of a user's kernel. */
#pragma once

#include "base/units.h"
#include "proto/record.pb-c.h"

/* Every result that ran some code has its id in this fact. */
#define CODE_FACT "code"

/* A larger cubin runs, but is not kept. */
enum { CODE_MAX_BYTES = 8 * MiB, CODE_MAX_LOG_LINES = 200 };

/* A hash of the cubin and the function. */
char *code_id(const Pb__Code *code);
/* NULL if it has none. */
const char *code_id_of(const Pb__Result *result);
