/* What a spec says about tuning its kernels; docs/tune.md has the keys. */
#pragma once

#include "spec/spec.h"

/* Notes the entry's `sizes` in the benchmark's kernel. `overrides` are those of --size. */
gboolean tuning_read_sizes(Arena *arena, const Benchmark *benchmark, const Node *entry,
                           const char *const *overrides, GError **error);

/* Shares the spec's budget out among its kernels, and shuffles their points. */
gboolean tuning_apply_budget(const Spec *spec, GError **error);
