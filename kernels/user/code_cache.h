/* A folder in which a machine's runners keep what they have compiled, and the headers that it took.
 * Any thread may call. */
#pragma once

#include "base/arena.h"
#include "proto/compiler.pb-c.h"

typedef struct {
    const char *folder;
    const char *compiler; /* its identity */
} CodeCache;

/* As compiler_run(), unless the cache has the answer or another process is working on it. A folder
 * that cannot be written only costs time, but for a kernel with includes. */
Pb__Compiled *code_cache_compile(const CodeCache *cache, Arena *arena, const Pb__Compilation *job,
                                 GError **error);
