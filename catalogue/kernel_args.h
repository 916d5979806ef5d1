/* The arguments of a user's kernel: their types, their layout, and what makes them valid. */
#pragma once

#include "catalogue/elements.h"
#include "proto/record.pb-c.h"

#include <glib.h>

/* The members of structs count as args. */
enum { KERNEL_MAX_ARGS = 64, TENSOR_MAP_BYTES = 128, TENSOR_MAP_MAX_DIMS = 5 };

/* Of a CUtensorMap within a struct: CUDA 13's header has doubled it. */
typedef enum { MAP_ALIGN_CUDA_12 = 64, MAP_ALIGN_CUDA_13 = 128 } MapAlignment;

typedef struct {
    const char *name;
    ElementFormat format;
} ElementType;

const ElementType *element_type_find(const char *name, GError **error);
/* Of a valid scalar or buffer. */
ElementFormat arg_format(const Pb__Kernel__Arg *arg);

gboolean arg_is_buffer(const Pb__Kernel__Arg *arg);
gboolean arg_is_output(const Pb__Kernel__Arg *arg);
/* Whether the kernel gets it as an address. */
gboolean arg_is_pointer(const Pb__Kernel__Arg *arg);
/* As C would declare it: "float *", "int", "CUtensorMap", "struct of 24 bytes". */
char *arg_describe(const Pb__Kernel__Arg *arg);

/* What it takes up when passed, as C lays it out. */
gsize arg_bytes(const Pb__Kernel__Arg *arg, MapAlignment maps);
/* Its place in a struct, after members that end at `end`. */
gsize arg_offset(const Pb__Kernel__Arg *arg, gsize end, MapAlignment maps);

/* All of them, each struct before its members. */
GPtrArray *kernel_list_args(const Pb__Kernel *kernel);
/* Among those, or NULL. A member's name is that of its struct, a dot and its own. */
const Pb__Kernel__Arg *kernel_find_arg(const Pb__Kernel *kernel, const char *name);
gboolean kernel_has_output(const Pb__Kernel *kernel);

gboolean kernel_check_args(const Pb__Kernel *kernel, GError **error);
