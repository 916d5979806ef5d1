/* An experiment of a spec that brings its own program; docs/tools.md has the keys. */
#pragma once

#include "catalogue/program.h"
#include "spec/spec.h"
#include "spec/yaml_tree.h"

gboolean is_program_entry(const Node *entry);

/* The entry as a benchmark, whose parameters' defaults are the entry's sweeps. */
const Benchmark *program_spec_read(Arena *arena, const Node *entry, const SpecText *given,
                                   GError **error);
