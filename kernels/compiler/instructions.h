/* Counts a kernel's memory instructions, with no disassembler, which few hosts have. */
#pragma once

#include "base/arena.h"
#include "proto/compiler.pb-c.h"

/* Fills in `instructions`, if the architecture's opcodes are known. */
void instructions_count(Arena *arena, const guint8 *text, gsize size, guint arch,
                        Pb__Compiled *compiled);
