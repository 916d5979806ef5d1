/* The variants of users' kernels whose code a result file has. */
#pragma once

#include "base/arena.h"
#include "record/filter.h"

typedef struct {
    const char *model;
    const Pb__Result *result; /* the first that ran the code and passes the filter */
    const Pb__Code *code;
} KeptVariant;

/* Fails if there is none. */
GArray *variants_in_file(Arena *arena, const char *path, const Filter *filter, GError **error);
