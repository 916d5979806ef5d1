/* The SPEC of `run` and `submit`: a file, "-" for standard input, a suite or a benchmark. */
#pragma once

#include "spec/spec.h"

#define SPEC_OPERAND_HELP                                                                          \
    "SPEC is a YAML or JSON file (- for standard input), a suite (quick, full, health,\n"          \
    "accept, burn) or a benchmark's name. Options replace what the spec says."

/* For a command that takes a spec or a result file. JSON may be either, so its content decides. */
gboolean operand_is_spec(const char *operand);

/* With the files of its kernels, which are found from the spec's own folder. */
gboolean spec_operand_read(const char *operand, SpecText *given, GError **error);

/* Of a file that the spec names. */
char *spec_operand_path(const SpecText *given, const char *name);
