#include "catalogue/kernel_args.h"

#include "base/error.h"
#include "base/text.h"

enum { POINTER_BYTES = 8, LARGEST_ALIGNMENT = 128 };

static const ElementType TYPES[] = {
    {"float", {4, FLOATING}},
    {"double", {8, FLOATING}},
    {"half", {2, FLOATING}},
    {"bfloat16", {2, BRAIN_FLOATING}},
    {"fp8_e4m3", {1, FINITE_FLOATING}},
    {"fp8_e5m2", {1, FLOATING}},
    {"int", {4, SIGNED}},
    {"unsigned", {4, UNSIGNED}},
    {"int8", {1, SIGNED}},
    {"uint8", {1, UNSIGNED}},
    {"int16", {2, SIGNED}},
    {"uint16", {2, UNSIGNED}},
    {"int32", {4, SIGNED}},
    {"uint32", {4, UNSIGNED}},
    {"int64", {8, SIGNED}},
    {"uint64", {8, UNSIGNED}},
    {"size_t", {8, UNSIGNED}},
};

const ElementType *element_type_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(TYPES) + 1] = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(TYPES); i++)
        names[i] = TYPES[i].name;
    int index = text_lookup("type", name, names, error);
    return index < 0 ? NULL : &TYPES[index];
}

ElementFormat arg_format(const Pb__Kernel__Arg *arg)
{
    return element_type_find(arg->type, NULL)->format;
}

gboolean arg_is_output(const Pb__Kernel__Arg *arg)
{
    return arg->role == PB__KERNEL__ARG__ROLE__OUTPUT;
}

gboolean arg_is_buffer(const Pb__Kernel__Arg *arg)
{
    return arg->role == PB__KERNEL__ARG__ROLE__INPUT || arg_is_output(arg);
}

gboolean arg_is_pointer(const Pb__Kernel__Arg *arg)
{
    if (arg->tensor_map)
        return arg->tensor_map->by_pointer;
    return arg_is_buffer(arg) || arg->role == PB__KERNEL__ARG__ROLE__POINTER;
}

char *arg_describe(const Pb__Kernel__Arg *arg)
{
    if (arg->role == PB__KERNEL__ARG__ROLE__STRUCT)
        return g_strdup_printf("struct of %zu bytes", arg_bytes(arg, MAP_ALIGN_CUDA_12));
    const char *type = arg->tensor_map ? "CUtensorMap" : *arg->type ? arg->type : "void";
    return g_strconcat(type, arg_is_pointer(arg) ? " *" : "", NULL);
}

static gsize alignment_of(const Pb__Kernel__Arg *arg, MapAlignment maps)
{
    if (arg->role != PB__KERNEL__ARG__ROLE__STRUCT)
        return arg->tensor_map && !arg_is_pointer(arg) ? maps : arg_bytes(arg, maps);
    gsize alignment = MAX(arg->align, 1);
    for (gsize i = 0; i < arg->n_members; i++) {
        gsize members = alignment_of(arg->members[i], maps);
        alignment = MAX(alignment, members);
    }
    return alignment;
}

gsize arg_offset(const Pb__Kernel__Arg *arg, gsize end, MapAlignment maps)
{
    gsize alignment = alignment_of(arg, maps);
    return (end + alignment - 1) & -alignment;
}

gsize arg_bytes(const Pb__Kernel__Arg *arg, MapAlignment maps)
{
    if (arg_is_pointer(arg))
        return POINTER_BYTES;
    if (arg->role != PB__KERNEL__ARG__ROLE__STRUCT)
        return arg->tensor_map ? TENSOR_MAP_BYTES : arg_format(arg).bytes;
    gsize end = 0;
    for (gsize i = 0; i < arg->n_members; i++)
        end = arg_offset(arg->members[i], end, maps) + arg_bytes(arg->members[i], maps);
    /* In C++, an empty struct takes a byte. */
    return arg_offset(arg, MAX(end, 1), maps);
}

static void list_args(Pb__Kernel__Arg **args, gsize count, GPtrArray *list)
{
    for (gsize i = 0; i < count; i++) {
        g_ptr_array_add(list, args[i]);
        list_args(args[i]->members, args[i]->n_members, list);
    }
}

GPtrArray *kernel_list_args(const Pb__Kernel *kernel)
{
    GPtrArray *list = g_ptr_array_new();
    list_args(kernel->args, kernel->n_args, list);
    return list;
}

const Pb__Kernel__Arg *kernel_find_arg(const Pb__Kernel *kernel, const char *name)
{
    g_autoptr(GPtrArray) args = kernel_list_args(kernel);
    for (guint i = 0; i < args->len; i++) {
        const Pb__Kernel__Arg *arg = args->pdata[i];
        if (g_ascii_strcasecmp(arg->name, name) == 0)
            return arg;
    }
    return NULL;
}

gboolean kernel_has_output(const Pb__Kernel *kernel)
{
    g_autoptr(GPtrArray) args = kernel_list_args(kernel);
    for (guint i = 0; i < args->len; i++)
        if (arg_is_output(args->pdata[i]))
            return TRUE;
    return FALSE;
}

static gboolean check_tensor_map(const Pb__Kernel__TensorMap *map, GError **error)
{
    if (map->n_dims < 1 || map->n_dims > TENSOR_MAP_MAX_DIMS)
        return fail(error, ERROR_INPUT, "a tensor map has 1 to %d dims", TENSOR_MAP_MAX_DIMS);
    if (map->n_box != map->n_dims)
        return fail(error, ERROR_INPUT, "its box needs a side for each of the %zu dims",
                    map->n_dims);
    if (map->n_strides > 0 && map->n_strides != map->n_dims - 1)
        return fail(error, ERROR_INPUT, "give a stride for each of the dims but the first");
    return TRUE;
}

static gboolean check_pointer(const Pb__Kernel *kernel, const Pb__Kernel__Arg *arg, GError **error)
{
    const Pb__Kernel__Arg *target = kernel_find_arg(kernel, arg->value);
    if ((*arg->value || arg->tensor_map) && !(target && arg_is_buffer(target)))
        return fail(error, ERROR_INPUT, "there is no buffer named '%.80s'", arg->value);
    return TRUE;
}

static gboolean check_arg(const Pb__Kernel *kernel, const Pb__Kernel__Arg *arg, GError **error)
{
    gboolean is_struct = arg->role == PB__KERNEL__ARG__ROLE__STRUCT;
    if (arg->n_members > 0 && !is_struct)
        return fail(error, ERROR_INPUT, "only a struct has members");
    if (arg->align > LARGEST_ALIGNMENT || arg->align & (arg->align - 1))
        return fail(error, ERROR_INPUT, "align takes a power of two up to %d", LARGEST_ALIGNMENT);
    if (arg->tensor_map && (is_struct || arg->role == PB__KERNEL__ARG__ROLE__SCALAR))
        return fail(error, ERROR_INPUT, "only a buffer has a tensor map");
    if (arg->tensor_map && !check_tensor_map(arg->tensor_map, error))
        return FALSE;
    if (arg->role == PB__KERNEL__ARG__ROLE__POINTER)
        return check_pointer(kernel, arg, error);
    if (arg_is_buffer(arg) && !arg->count && !arg->file)
        return fail(error, ERROR_INPUT, "a buffer needs a count");
    return is_struct || element_type_find(arg->type, error);
}

gboolean kernel_check_args(const Pb__Kernel *kernel, GError **error)
{
    g_autoptr(GPtrArray) args = kernel_list_args(kernel);
    if (args->len > KERNEL_MAX_ARGS)
        return fail(error, ERROR_INPUT, "a kernel may have %d args and members of structs, not %u",
                    KERNEL_MAX_ARGS, args->len);
    for (guint i = 0; i < args->len; i++) {
        const Pb__Kernel__Arg *arg = args->pdata[i];
        if (!check_arg(kernel, arg, error))
            return fail_in(error, "%s", arg->name);
    }
    return TRUE;
}
