/* A TMA descriptor of one of a variant's buffers. */
#pragma once

#include "kernels/user/variant.h"

/* A map that the hardware cannot have, such as one with too large a box, makes the trial
 * unsupported. One that reaches beyond its buffer fails it. */
void tensor_map_encode(const Variant *variant, const Pb__Kernel__Arg *arg, const Buffer *buffer,
                       CUtensorMap *map);
