/* The runner's side of proto/compiler.proto. */
#pragma once

#include "base/arena.h"
#include "proto/compiler.pb-c.h"

/* Runs gpufarm-compiler to its end. Fails if it gives no answer, as when it meets a limit. */
Pb__Compiled *compiler_run(Arena *arena, const Pb__Compilation *job, GError **error);
