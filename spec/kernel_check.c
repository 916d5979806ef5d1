#include "spec/kernel_check.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/sweep.h"
#include "catalogue/tuning.h"
#include "catalogue/user_kernel.h"
#include "spec/attachments.h"
#include "spec/kernel_source.h"
#include "spec/kernel_spec.h"

/* Any key from FIRST_OF_KERNEL on makes the baseline a kernel of its own. */
enum { AGAINST, EXPECT, TOLERANCE, FIRST_OF_KERNEL };
#define LAUNCH_EXTRAS "shared", "cluster", "cooperative"
static const char *const KEYS[] = {
    "against", "expect", "tolerance",   "kernel", "defines",          "params",
    "block",   "grid",   LAUNCH_EXTRAS, "args",   KERNEL_SOURCE_KEYS, NULL};

static void put(Arena *arena, Node *map, const Node *key, const Node *value)
{
    ARENA_APPEND(arena, map, items, (Node *)key);
    ARENA_APPEND(arena, map, items, (Node *)value);
}

static Node *new_node(Arena *arena, NodeKind kind, const Node *place)
{
    Node *node = arena_alloc(arena, sizeof *node);
    *node = (Node){kind, place->file, place->line};
    return node;
}

static gboolean is_among(const Node *key, const char *const *keys)
{
    return text_lookup("key", key->text, keys, NULL) >= 0;
}

static gboolean has_own_source(const Node *check)
{
    return node_member(check, "file") || node_member(check, "source");
}

/* Other code has no use for the checked kernel's options, nor another shape for its cluster. */
static gboolean is_inherited(const Node *key, const Node *check)
{
    if (!is_among(key, KEYS + FIRST_OF_KERNEL) || node_member(check, key->text))
        return FALSE;
    if (is_among(key, (const char *[]){KERNEL_SOURCE_KEYS, NULL}))
        return !has_own_source(check);
    if (is_among(key, (const char *[]){LAUNCH_EXTRAS, NULL}))
        return !node_member(check, "block") && !node_member(check, "grid");
    return TRUE;
}

static gboolean declares(const Node *check, const char *name)
{
    const Node *defines = node_member(check, "defines"), *params = node_member(check, "params");
    return (defines && node_member(defines, name)) || (params && node_member(params, name));
}

static gboolean is_params_key(const Node *key)
{
    return is_among(key, (const char *[]){"defines", "params", NULL});
}

static gboolean is_compiled(const Node *check)
{
    const Node *file = node_member(check, "file");
    if (file && file->kind == NODE_LIST && file->n_items > 0)
        file = file->items[0];
    return file && file->kind == NODE_SCALAR && names_a_binary(file);
}

/* Adds the entry's parameters that the check does not declare anew. */
static void inherit_params(Arena *arena, Node *map, const Node *check, const Node *inherited)
{
    for (gsize i = 0; inherited && i < inherited->n_items; i += 2)
        if (!declares(check, inherited->items[i]->text))
            put(arena, map, inherited->items[i], inherited->items[i + 1]);
}

/* Puts a map under `key`, with what the check has there, and returns it. */
static Node *start_params(Arena *arena, Node *merged, const Node *check, const char *key)
{
    const Node *own = node_member(check, key);
    Node *name = new_node(arena, NODE_SCALAR, check), *map = new_node(arena, NODE_MAP, check);
    name->text = key;
    for (gsize i = 0; own && own->kind == NODE_MAP && i < own->n_items; i += 2)
        put(arena, map, own->items[i], own->items[i + 1]);
    /* What is no map is left for the reader to refuse. */
    put(arena, merged, name, own && own->kind != NODE_MAP ? own : map);
    return map;
}

/* The baseline as an entry of its own. A list of args is left for pick_args(). */
static Node *merge_entry(Arena *arena, const Node *entry, const Node *check)
{
    Node *merged = new_node(arena, NODE_MAP, check);
    Node *defines = start_params(arena, merged, check, "defines");
    Node *params = start_params(arena, merged, check, "params");
    inherit_params(arena, is_compiled(check) ? params : defines, check,
                   node_member(entry, "defines"));
    inherit_params(arena, params, check, node_member(entry, "params"));
    for (gsize i = 0; i < check->n_items; i += 2) {
        const Node *key = check->items[i], *value = check->items[i + 1];
        gboolean picks_args = value == node_member(check, "args") && value->kind == NODE_LIST;
        if (is_among(key, KEYS + FIRST_OF_KERNEL) && !is_params_key(key) && !picks_args)
            put(arena, merged, key, value);
    }
    for (gsize i = 0; i < entry->n_items; i += 2)
        if (is_inherited(entry->items[i], check) && !is_params_key(entry->items[i]))
            put(arena, merged, entry->items[i], entry->items[i + 1]);
    return merged;
}

static const Pb__Kernel__Arg *find_arg(const Pb__Kernel *kernel, const Node *name, GError **error)
{
    if (!node_expect(name, NODE_SCALAR, "an arg's name", error))
        return NULL;
    g_autoptr(GPtrArray) args = kernel_list_args(kernel);
    g_autofree const char **names = g_new0(const char *, args->len + 1);
    for (guint i = 0; i < args->len; i++)
        names[i] = ((const Pb__Kernel__Arg *)args->pdata[i])->name;
    int index = text_lookup("arg", name->text, names, error);
    if (index < 0)
        node_blame(name, error);
    return index < 0 ? NULL : args->pdata[index];
}

/* args: [c, a, n] names some of the checked kernel's. Its tensor maps go as plain pointers. */
static gboolean pick_args(Arena *arena, const Node *list, const Pb__Kernel *kernel,
                          Pb__Kernel *baseline, GError **error)
{
    for (gsize i = 0; i < list->n_items; i++) {
        const Pb__Kernel__Arg *arg = find_arg(kernel, list->items[i], error);
        if (!arg)
            return FALSE;
        Pb__Kernel__Arg *picked = wire_copy(arena, &arg->base);
        if (kernel_find_arg(baseline, arg->name) && arg_is_buffer(arg)) {
            *picked = (Pb__Kernel__Arg)PB__KERNEL__ARG__INIT;
            picked->role = PB__KERNEL__ARG__ROLE__POINTER;
            picked->name = picked->value = arg->name;
            picked->type = "";
        }
        picked->tensor_map = NULL;
        ARENA_APPEND(arena, baseline, args, picked);
    }
    return TRUE;
}

static gboolean node_mentions(const Node *node, const char *name)
{
    for (gsize i = 0; node && i < node->n_items; i++) {
        gboolean is_key = node->kind == NODE_MAP && i % 2 == 0;
        if (is_key && is_params_key(node->items[i]))
            i++;
        else if (node_mentions(node->items[i], name))
            return TRUE;
    }
    return node && node->kind == NODE_SCALAR && formula_mentions(node->text, name);
}

static gboolean source_mentions(const Pb__Kernel *kernel, const char *macro)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", macro);
    g_autoptr(GRegex) word = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (gsize f = 0; f < kernel->n_files; f++)
        for (gsize i = 0; i < kernel->files[f]->n_lines; i++)
            if (g_regex_match(word, kernel->files[f]->lines[i], 0, NULL))
                return TRUE;
    return g_regex_match(word, kernel->entry, 0, NULL);
}

/* With fewer parameters, one compilation and one launch of the baseline serve more points. */
static void drop_unused_params(const Node *entry, const Node *check, const Node *merged,
                               Pb__Kernel *baseline)
{
    const Node *picked_from = node_member(merged, "args") ? NULL : node_member(entry, "args");
    gsize kept = 0;
    for (gsize i = 0; i < baseline->n_params; i++) {
        Pb__Kernel__Param *param = baseline->params[i];
        const char *name = param->name;
        if (has_own_source(check) && baseline->n_includes == 0 && !declares(check, name))
            param->defined &= source_mentions(baseline, name);
        if (param->defined || node_mentions(merged, name) || node_mentions(picked_from, name))
            baseline->params[kept++] = param;
    }
    baseline->n_params = kept;
}

static void pin(Arena *arena, Pb__Kernel__Check *check, const Param *param, const char *word,
                gint64 number)
{
    char *pair = param->choices ? g_strconcat(param->name, "=", word, NULL)
                                : g_strdup_printf("%s=%" G_GINT64_FORMAT, param->name, number);
    ARENA_APPEND(arena, check, against, arena_adopt(arena, pair));
}

/* A parameter that the check itself gives is not the point's. */
static gboolean pin_own_params(Arena *arena, const Node *node, const Param *params,
                               Pb__Kernel__Check *check, GError **error)
{
    for (const Param *param = params; param->name; param++) {
        gboolean is_own_shape = is_launch_size(param->name) && node_member(node, param->name);
        if (!declares(node, param->name) && !is_own_shape)
            continue;
        g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(gint64));
        if (!sweep_parse(param, param->defaults, values, NULL) || values->len != 1)
            return node_fail(node, error, "a baseline is not swept; give its %s one value",
                             param->name);
        gint64 value = g_array_index(values, gint64, 0);
        pin(arena, check, param, param->choices ? param->choices[value] : NULL, value);
    }
    return TRUE;
}

/* Returns its parameters. */
static const Param *read_baseline_kernel(const ArgReader *reader, const Node *entry,
                                         const Node *node, Pb__Kernel *kernel, GError **error)
{
    const Node *merged = merge_entry(reader->arena, entry, node), *args = node_member(node, "args");
    const Benchmark *read = kernel_spec_read(reader->arena, merged, reader->given, error);
    if (!read)
        return NULL;
    Pb__Kernel *baseline = kernel->check->kernel = (Pb__Kernel *)read->kernel;
    if (args && args->kind == NODE_LIST && !pick_args(reader->arena, args, kernel, baseline, error))
        return NULL;
    drop_unused_params(entry, node, merged, baseline);
    return pin_own_params(reader->arena, node, read->params, kernel->check, error) ? read->params
                                                                                   : NULL;
}

/* A value of the baseline's, which need not be one that is measured. */
static gboolean read_against(Arena *arena, const Param *params, const Node *key, const Node *value,
                             Pb__Kernel__Check *check, GError **error)
{
    g_autofree const char **names = benchmark_param_names(&(Benchmark){.params = params});
    int index = text_lookup("parameter", key->text, names, error);
    if (index < 0)
        return node_blame(key, error);
    if (!node_expect(value, NODE_SCALAR, key->text, error))
        return FALSE;
    gint64 number = 0;
    if (params[index].choices ? !kernel_check_word(value->text, error)
                              : !quantity_parse(value->text, UNIT_BYTES, &number, error))
        return node_blame(value, error);
    pin(arena, check, &params[index], value->text, number);
    return TRUE;
}

static gboolean read_expected(const ArgReader *reader, const Node *name, const Node *contents,
                              Pb__Kernel *kernel, GError **error)
{
    const Pb__Kernel__Arg *output = find_arg(kernel, name, error);
    if (!output)
        return FALSE;
    if (!arg_is_output(output))
        return node_fail(name, error, "%s is not an output", output->name);
    Pb__Kernel__Arg *expected = wire_new(reader->arena, &pb__kernel__arg__descriptor);
    expected->name = output->name;
    expected->role = output->role;
    expected->type = output->type;
    ARENA_APPEND(reader->arena, kernel->check, expected, expected);
    return arg_read_contents(reader, contents, "expect (a formula or a .npy file)", expected,
                             error);
}

static gsize count_items(const Node *map)
{
    return map && map->kind == NODE_MAP ? map->n_items : 0;
}

gboolean kernel_check_read(const ArgReader *reader, const Node *entry, const Param *params,
                           Pb__Kernel *kernel, GError **error)
{
    const Node *node = node_member(entry, "check"), *values[G_N_ELEMENTS(KEYS)];
    if (!node_expect(node, NODE_MAP, "check", error) ||
        !node_read_map(node, "key", KEYS, values, error))
        return FALSE;
    const Node *against = values[AGAINST], *expect = values[EXPECT];
    gboolean has_kernel = FALSE;
    for (int key = FIRST_OF_KERNEL; KEYS[key]; key++)
        has_kernel |= values[key] != NULL;
    if ((against && !count_items(against)) || (expect && !count_items(expect)) ||
        !(against || expect || has_kernel))
        return node_fail(node, error,
                         "say which variant is right, as in against: {UNROLL: 1}; or which kernel, "
                         "as in kernel: naive; or what to expect, as in expect: {out: out.npy}");
    if (!kernel_has_output(kernel))
        return node_fail(node, error, "the kernel has no output to check");

    Pb__Kernel__Check *check = kernel->check =
        wire_new(reader->arena, &pb__kernel__check__descriptor);
    if (has_kernel && !(params = read_baseline_kernel(reader, entry, node, kernel, error)))
        return FALSE;
    for (gsize i = 0; i < count_items(against); i += 2)
        if (!read_against(reader->arena, params, against->items[i], against->items[i + 1], check,
                          error))
            return FALSE;
    for (gsize i = 0; i < count_items(expect); i += 2)
        if (!read_expected(reader, expect->items[i], expect->items[i + 1], kernel, error))
            return FALSE;
    check->tolerance = "0";
    return formula_read(values[TOLERANCE], "tolerance", reader->names, &check->tolerance, error);
}
