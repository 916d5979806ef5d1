/* NVRTC compiles only device code, but a kernel is often written in a file with a main() that
 * launches it. This leaves the host's part out. */
#pragma once

#include "base/arena.h"
#include "proto/compiler.pb-c.h"

/* A copy of the job, with the host's headers and declarations blanked, so that all else keeps its
 * line. NULL if there is no sign of host code. */
const Pb__Compilation *host_code_remove(Arena *arena, const Pb__Compilation *job);
