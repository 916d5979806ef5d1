/* A kernel that comes as cubins or PTX. */
#pragma once

#include "base/arena.h"
#include "proto/compiler.pb-c.h"

/* Opens nvJitLink, if there is any PTX. Call it before the process is shut in. */
void binary_prepare(const Pb__Compilation *job);

/* Takes the file that suits the card best: a cubin before PTX, and the newest of either. Fills in
 * the cubin and what goes with it. */
gboolean binary_load(Arena *arena, const Pb__Compilation *job, Pb__Compiled *compiled,
                     GError **error);
