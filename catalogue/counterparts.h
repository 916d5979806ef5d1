/* Which point of a base stands against which point of a candidate. */
#pragma once

#include "base/fields.h"

/* The names of the parameters in which two such points agree: those that both sides have, and one
 * of them sweeps. Any other may be the very change that is judged, as from one block size to
 * another. Each array has the Fields of one point or more. Free with g_free(). */
const char **counterpart_keys(const GArray *base, const GArray *candidate);
