/* From a variant's args to its buffers, and to the bytes that its kernel is passed. */
#pragma once

#include "kernels/user/variant.h"

/* Works out each buffer's size and fill, once the launch has its shape. Allocates nothing. */
void arguments_describe(Variant *variant);
/* Makes those buffers, and sets the kernel's parameters. */
void arguments_make(Variant *variant, const Pb__Compiled *code);

/* The size and fill that `arg` asks for. The size is 0 if it does not say. */
Buffer arguments_describe_buffer(const Variant *variant, const Pb__Kernel__Arg *arg,
                                 const ElementType *type);
/* NULL if it has none of that name. */
const ArgBuffer *arguments_find_buffer(const Variant *variant, const char *name);
