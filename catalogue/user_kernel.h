/* A user's kernel as a benchmark: what makes it valid, what identifies it, and what it reports. */
#pragma once

#include "base/arena.h"
#include "catalogue/benchmark.h"
#include "catalogue/kernel_args.h"

/* An agent that runs such kernels offers a benchmark of this name and version. Each kernel's own
 * benchmark is named KERNEL_OFFER.NAME. */
#define KERNEL_OFFER "kernel"
#define KERNEL_METHOD "1"
/* In place of a check's formula: each output gets the tolerance that suits its type and its size.
 */
#define KERNEL_USUAL_TOLERANCE "the usual"

enum { KERNEL_MAX_PARAMS = 16, KERNEL_MAX_SOURCE_BYTES = 128 * KiB };

extern const Metric KERNEL_METRICS[];

/* The checks that a spec's reader can lay on a line. */
gboolean kernel_check_name(const char *name, GError **error);
gboolean kernel_check_word(const char *word, GError **error);
gboolean kernel_check_entry(const char *entry, GError **error);
gboolean kernel_check_option(const char *option, GError **error);
/* Those and the limits, for a kernel from anywhere. */
gboolean kernel_check(const Pb__Kernel *kernel, GError **error);

/* SHA-256, of all of it. */
char *kernel_hash(const Pb__Kernel *kernel);

/* Has no `params`; whoever knows their values may add them. */
Benchmark *kernel_benchmark(Arena *arena, const Pb__Kernel *kernel);
