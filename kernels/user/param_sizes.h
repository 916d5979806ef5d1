/* What a cubin tells of a kernel's parameters. The driver can be asked only from CUDA 12.4 on. */
#pragma once

#include "proto/compiler.pb-c.h"

#include <glib.h>

/* The bytes of each, as guints. The compiler has found the cubin to be whole. */
GArray *param_sizes_read(const Pb__Compiled *code);
