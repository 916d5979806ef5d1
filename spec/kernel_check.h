/* The `check` of a kernel in a spec: what its outputs are held to. */
#pragma once

#include "spec/kernel_args.h"

/* Reads the entry's `check` into `kernel`, of which all else has been read. `params` are its own,
 * and end with one that has no name. */
gboolean kernel_check_read(const ArgReader *reader, const Node *entry, const Param *params,
                           Pb__Kernel *kernel, GError **error);
