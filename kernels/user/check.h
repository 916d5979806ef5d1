/* Holds a variant's outputs to a file, a formula, or those of a baseline: another variant or
 * another kernel. */
#pragma once

#include "kernels/user/variant.h"

/* After the variant's first launch. The reason for a mismatch starts with "wrong output". */
void check_outputs(const Variant *variant);
