/* Reading a cubin, which is an ELF file. */
#pragma once

#include "base/arena.h"
#include "proto/compiler.pb-c.h"

/* The driver loads a cubin without knowing its size, so all its parts must lie within it. */
gboolean cubin_check(ProtobufCBinaryData cubin, GError **error);

/* For one that has passed. 90 for sm_90 and sm_90a. */
guint cubin_arch(ProtobufCBinaryData cubin);

/* Fills in the symbol, the function and the instructions. `name` is a kernel's symbol in the cubin,
 * or its name in C++ if no other has that. */
gboolean cubin_describe_kernel(Arena *arena, const char *name, Pb__Compiled *compiled,
                               GError **error);
