/* The SPEC of `run` and `submit`: a file, "-" for standard input, a suite or a benchmark. */
#pragma once

#include <glib.h>

#define SPEC_OPERAND_HELP                                                                          \
    "SPEC is a YAML or JSON file (- for standard input), a suite (quick, full) or a\n"             \
    "benchmark's name. Options replace what the spec says."

/* Sets *text to the file's bytes, or to NULL if the operand is a name. */
gboolean spec_operand_read(const char *operand, GBytes **text, GError **error);
