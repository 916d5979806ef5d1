/* A user's program: a tool that comes with its spec, and brings its own files. */
#pragma once

#include "catalogue/attachments.h"
#include "catalogue/tool.h"

/* An agent that runs programs offers a benchmark of this name and version. Each program's own
 * benchmark is named PROGRAM_OFFER.NAME. */
#define PROGRAM_OFFER "program"
#define PROGRAM_METHOD "1"

/* For a program from anywhere. */
gboolean program_check(const Pb__Tool *program, GError **error);
/* Checks it too. */
Benchmark *program_benchmark(Arena *arena, const Pb__Tool *program, GError **error);
gboolean benchmark_is_program(const Benchmark *benchmark);

/* SHA-256, of its command, its environment and its files. */
char *program_hash(const Pb__Tool *program);
