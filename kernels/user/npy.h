/* NumPy's .npy files, as the contents of buffers. */
#pragma once

#include "catalogue/kernel_args.h"

/* Its elements in the order of C, as numbers of that type. May share memory with `file`. */
GBytes *npy_read(GBytes *file, const ElementType *type, GError **error);
