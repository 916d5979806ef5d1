#include "spec/kernel_args.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/user_kernel.h"
#include "spec/attachments.h"

/* Exactly one of the keys before COUNT says what an arg is. */
enum {
    INPUT,
    OUTPUT,
    SCALAR,
    STRUCT,
    POINTER,
    COUNT,
    FILL,
    BELOW,
    VALUE,
    TENSOR_MAP,
    ALIGN,
    KEY_COUNT
};
static const char *const KEYS[] = {"input", "output", "scalar", "struct",     "pointer", "count",
                                   "fill",  "below",  "value",  "tensor_map", "align",   NULL};

#define BUFFER_KEYS (1 << COUNT | 1 << FILL | 1 << BELOW | 1 << TENSOR_MAP)
static const struct {
    Pb__Kernel__Arg__Role role;
    guint other_keys;
    const char *form;
} KINDS[COUNT] = {
    [INPUT] = {PB__KERNEL__ARG__ROLE__INPUT, BUFFER_KEYS,
               "a buffer takes a count, and may take a fill"},
    [OUTPUT] = {PB__KERNEL__ARG__ROLE__OUTPUT, BUFFER_KEYS,
                "a buffer takes a count, and may take a fill"},
    [SCALAR] = {PB__KERNEL__ARG__ROLE__SCALAR, 1 << VALUE,
                "a scalar reads {scalar: TYPE, value: FORMULA}"},
    [STRUCT] = {PB__KERNEL__ARG__ROLE__STRUCT, 1 << ALIGN,
                "a struct reads {struct: {NAME: ARG, ...}}, and may take an align"},
    [POINTER] = {PB__KERNEL__ARG__ROLE__POINTER, 1 << TENSOR_MAP,
                 "a pointer reads {pointer: BUFFER} or {pointer: nullptr}"},
};

gboolean formula_read(const Node *node, const char *what, Names *names, char **formula,
                      GError **error)
{
    double unused;
    if (!node)
        return TRUE;
    *formula = (char *)node->text;
    if (!node_expect(node, NODE_SCALAR, what, error))
        return FALSE;
    return formula_evaluate(node->text, names, &unused, error) || node_blame_in(node, what, error);
}

static gboolean is_word(const Node *node, const char *word)
{
    return node->kind == NODE_SCALAR && g_ascii_strcasecmp(node->text, word) == 0;
}

static Pb__Kernel__Arg *new_arg(Arena *arena, const Pb__Kernel__Arg *parent, const char *name)
{
    Pb__Kernel__Arg *arg = wire_new(arena, &pb__kernel__arg__descriptor);
    arg->name = parent->name ? arena_adopt(arena, g_strconcat(parent->name, ".", name, NULL))
                             : arena_strdup(arena, name);
    arg->type = arg->value = "";
    return arg;
}

static gboolean read_type(const Node *node, int key, Pb__Kernel__Arg *arg, GError **error)
{
    if (!node_expect(node, NODE_SCALAR, KEYS[key], error))
        return FALSE;
    const ElementType *type = element_type_find(node->text, error);
    if (!type)
        return node_blame(node, error);
    arg->type = (char *)type->name;
    return TRUE;
}

/* A list of values is an array, which is laid out as a struct of them would be. */
static gboolean read_scalar(const ArgReader *reader, const Node *value, Pb__Kernel__Arg *arg,
                            GError **error)
{
    if (value->kind != NODE_LIST)
        return formula_read(value, arg->name, reader->names, &arg->value, error);
    for (gsize i = 0; i < value->n_items; i++) {
        g_autofree char *index = g_strdup_printf("%zu", i);
        Pb__Kernel__Arg *element = new_arg(reader->arena, arg, index);
        element->role = arg->role;
        element->type = arg->type;
        ARENA_APPEND(reader->arena, arg, members, element);
        if (!formula_read(value->items[i], arg->name, reader->names, &element->value, error))
            return FALSE;
    }
    arg->role = PB__KERNEL__ARG__ROLE__STRUCT;
    return TRUE;
}

static gboolean read_formulas(const ArgReader *reader, const Node *node, const char *what,
                              char ***formulas, size_t *count, GError **error)
{
    if (!node)
        return TRUE;
    const Node **items = node_scalars(reader->arena, node, what, error);
    if (!items)
        return FALSE;
    *formulas = arena_alloc(reader->arena, (node->n_items + 1) * sizeof(char *));
    for (; *items; items++)
        if (!formula_read(*items, what, reader->names, &(*formulas)[(*count)++], error))
            return FALSE;
    return TRUE;
}

static gboolean read_tensor_map(const ArgReader *reader, const Node *node, Pb__Kernel__Arg *arg,
                                GError **error)
{
    enum { DIMS, STRIDES, BOX, SWIZZLE, L2_PROMOTION, BY, MAP_KEY_COUNT };
    static const char *const MAP_KEYS[] = {"dims",         "strides", "box", "swizzle",
                                           "l2_promotion", "by",      NULL};
    const Node *values[MAP_KEY_COUNT];
    if (!node_expect(node, NODE_MAP, KEYS[TENSOR_MAP], error) ||
        !node_read_map(node, "key", MAP_KEYS, values, error))
        return FALSE;
    if (!values[DIMS] || !values[BOX])
        return node_fail(node, error, "a tensor map reads {dims: [COLUMNS, ROWS], box: [64, 8]}");
    Pb__Kernel__TensorMap *map = arg->tensor_map =
        wire_new(reader->arena, &pb__kernel__tensor_map__descriptor);
    if (!read_formulas(reader, values[DIMS], "dims", &map->dims, &map->n_dims, error))
        return FALSE;
    if (!read_formulas(reader, values[STRIDES], "strides", &map->strides, &map->n_strides, error))
        return FALSE;
    if (!read_formulas(reader, values[BOX], "box", &map->box, &map->n_box, error))
        return FALSE;
    map->swizzle = map->l2_promotion = "0";
    if (!formula_read(values[SWIZZLE], "swizzle", reader->names, &map->swizzle, error))
        return FALSE;
    if (!formula_read(values[L2_PROMOTION], "l2_promotion", reader->names, &map->l2_promotion,
                      error))
        return FALSE;
    return node_read_either(values[BY], "by", "value", "pointer", &map->by_pointer, error);
}

static char *multiply_dims(Arena *arena, const Pb__Kernel__TensorMap *map)
{
    GString *product = g_string_new(NULL);
    for (gsize i = 0; i < map->n_dims; i++)
        g_string_append_printf(product, "%s(%s)", i ? "*" : "", map->dims[i]);
    return arena_adopt(arena, g_string_free(product, FALSE));
}

gboolean arg_read_contents(const ArgReader *reader, const Node *node, const char *what,
                           Pb__Kernel__Arg *buffer, GError **error)
{
    if (!node_expect(node, NODE_SCALAR, what, error))
        return FALSE;
    if (text_matches("*.npy", node->text)) {
        buffer->value = "";
        buffer->file = spec_attachment(reader->arena, reader->given, node, error);
        return buffer->file != NULL;
    }
    Formula unused;
    buffer->value = (char *)node->text;
    return formula_parse_indexed(node->text, reader->names, &unused, error) ||
           node_blame_in(node, what, error);
}

static gboolean read_fill(const ArgReader *reader, const Node **values, Pb__Kernel__Arg *arg,
                          GError **error)
{
    const Node *fill = values[FILL];
    if (!fill || is_word(fill, "random"))
        arg->value = "random";
    else if (is_word(fill, "index"))
        arg->value = "index";
    else if (values[BELOW])
        return node_fail(values[BELOW], error, "below goes with a fill of random or index");
    else
        return arg_read_contents(reader, fill, "fill (random, index, a formula or a .npy file)",
                                 arg, error);
    return formula_read(values[BELOW], KEYS[BELOW], reader->names, &arg->below, error);
}

static gboolean read_buffer(const ArgReader *reader, const Node *node, const Node **values,
                            Pb__Kernel__Arg *arg, GError **error)
{
    if (!read_fill(reader, values, arg, error))
        return FALSE;
    if (!formula_read(values[COUNT], arg->name, reader->names, &arg->count, error))
        return FALSE;
    if (arg->count || arg->file)
        return TRUE;
    if (!arg->tensor_map || arg->tensor_map->n_strides > 0)
        return node_fail(node, error, "%s", KINDS[INPUT].form);
    arg->count = multiply_dims(reader->arena, arg->tensor_map);
    return TRUE;
}

static gboolean read_members(const ArgReader *reader, const Node *map, const char *what,
                             Pb__Kernel__Arg *parent, GError **error);

static gboolean read_struct(const ArgReader *reader, const Node **values, Pb__Kernel__Arg *arg,
                            GError **error)
{
    const Node *align = values[ALIGN];
    guint64 bytes = 0;
    if (align && !node_expect(align, NODE_SCALAR, KEYS[ALIGN], error))
        return FALSE;
    if (align && !g_ascii_string_to_unsigned(align->text, 10, 1, G_MAXINT, &bytes, NULL))
        return node_fail(align, error, "align takes a number of bytes, as alignas() does");
    arg->has_align = align != NULL;
    arg->align = bytes;
    return read_members(reader, values[STRUCT], KEYS[STRUCT], arg, error);
}

static gboolean read_pointer(const Node *target, Pb__Kernel__Arg *arg, GError **error)
{
    if (target->kind != NODE_SCALAR || !*target->text)
        return node_fail(target, error, "%s", KINDS[POINTER].form);
    arg->value = is_word(target, "nullptr") ? "" : (char *)target->text;
    return TRUE;
}

/* The key that says what it is, or -1. */
static int find_kind(const Node *node, const Node **values, const char *name, GError **error)
{
    int kind = -1, kinds = 0;
    guint other_keys = 0;
    for (int key = 0; key < KEY_COUNT; key++) {
        if (values[key] && key < COUNT) {
            kind = key;
            kinds++;
        } else if (values[key]) {
            other_keys |= 1 << key;
        }
    }
    if (kinds != 1)
        node_fail(node, error,
                  "%s should be one of input, output, scalar, struct or pointer, as in "
                  "{input: float, count: n}",
                  name);
    else if (other_keys & ~KINDS[kind].other_keys || (kind == SCALAR && !values[VALUE]))
        node_fail(node, error, "%s", KINDS[kind].form);
    else
        return kind;
    return -1;
}

static gboolean read_arg(const ArgReader *reader, const Node *node, Pb__Kernel__Arg *arg,
                         GError **error)
{
    const Node *values[KEY_COUNT];
    if (!node_expect(node, NODE_MAP, arg->name, error) ||
        !node_read_map(node, "key", KEYS, values, error))
        return FALSE;
    int kind = find_kind(node, values, arg->name, error);
    if (kind < 0)
        return FALSE;
    arg->role = KINDS[kind].role;
    if (values[TENSOR_MAP] && !read_tensor_map(reader, values[TENSOR_MAP], arg, error))
        return FALSE;
    if (kind == STRUCT)
        return read_struct(reader, values, arg, error);
    if (kind == POINTER)
        return read_pointer(values[POINTER], arg, error);
    if (!read_type(values[kind], kind, arg, error))
        return FALSE;
    return kind == SCALAR ? read_scalar(reader, values[VALUE], arg, error)
                          : read_buffer(reader, node, values, arg, error);
}

static gboolean read_members(const ArgReader *reader, const Node *map, const char *what,
                             Pb__Kernel__Arg *parent, GError **error)
{
    if (!node_expect(map, NODE_MAP, what, error))
        return FALSE;
    for (gsize i = 0; i < map->n_items; i += 2) {
        if (!node_check(map->items[i], what, kernel_check_name, error))
            return FALSE;
        Pb__Kernel__Arg *member = new_arg(reader->arena, parent, map->items[i]->text);
        ARENA_APPEND(reader->arena, parent, members, member);
        if (!read_arg(reader, map->items[i + 1], member, error))
            return FALSE;
    }
    return TRUE;
}

gboolean kernel_args_read(const ArgReader *reader, const Node *args, Pb__Kernel *kernel,
                          GError **error)
{
    Pb__Kernel__Arg all = {0};
    if (!args)
        return TRUE;
    if (!read_members(reader, args, "args", &all, error))
        return FALSE;
    kernel->args = all.members;
    kernel->n_args = all.n_members;
    return kernel_check_args(kernel, error) || node_blame(args, error);
}
