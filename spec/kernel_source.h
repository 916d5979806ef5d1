/* The keys of a kernel's entry that say what is compiled, and how. */
#pragma once

#include "spec/spec.h"
#include "spec/yaml_tree.h"

#define KERNEL_SOURCE_KEYS "file", "source", "include", "options"

/* Reads those keys of the map `entry` into `kernel`. */
gboolean kernel_source_read(Arena *arena, const Node *entry, const SpecText *given,
                            Pb__Kernel *kernel, GError **error);
