/* An experiment of a spec that brings its own kernel; docs/kernel-keys.md has the keys. */
#pragma once

#include "spec/spec.h"
#include "spec/yaml_tree.h"

gboolean is_kernel_entry(const Node *entry);

/* The entry as a benchmark, whose parameters' defaults are the entry's sweeps. */
const Benchmark *kernel_spec_read(Arena *arena, const Node *entry, const SpecText *given,
                                  GError **error);
