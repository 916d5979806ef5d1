/* Holds a spec's args to the C++ types of its kernel's parameters. */
#pragma once

#include "catalogue/kernel_args.h"

/* Source to put after the kernel's, which compiles only if they fit. */
char *signature_write_check(const Pb__Kernel *kernel);

/* Says what the kernel takes, from the log of a compilation that only the check has failed. Returns
 * FALSE. */
gboolean signature_explain(const Pb__Kernel *kernel, const char *log, GError **error);
