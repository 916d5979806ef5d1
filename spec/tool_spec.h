/* An experiment of a spec that names a tool; docs/tools.md has the keys. */
#pragma once

#include "catalogue/benchmark.h"
#include "spec/yaml_tree.h"

typedef struct {
    const Benchmark *benchmark;
    const Node *params;    /* NULL for the defaults */
    const char *otherwise; /* as in an Experiment */
} ToolEntry;

gboolean is_tool_entry(const Node *entry);

/* `declared` has the Pb__Tools of the spec's targets. */
gboolean tool_spec_read(Arena *arena, const Node *entry, const GPtrArray *declared, ToolEntry *read,
                        GError **error);
