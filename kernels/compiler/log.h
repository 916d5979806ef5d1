/* What a compiler has said, for people. */
#pragma once

#include "base/arena.h"
#include "proto/compiler.pb-c.h"

/* "it does not compile", with the errors' own lines, and places written as editors read them. */
char *log_errors(const Pb__Kernel *kernel, const char *log);

/* Of a compilation that went well. */
void log_keep(Arena *arena, const char *log, Pb__Compiled *compiled);
