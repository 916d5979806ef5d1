#include "spec/kernel_spec.h"

#include "base/error.h"
#include "base/wire.h"
#include "catalogue/sweep.h"
#include "catalogue/user_kernel.h"
#include "spec/kernel_check.h"
#include "spec/kernel_source.h"

#include <string.h>

enum {
    ENTRY,
    NAME,
    NEEDS,
    DEFINES,
    PARAMS,
    BLOCK,
    GRID,
    SHARED,
    ARGS,
    BYTES,
    OPERATIONS,
    CHECK,
    CLUSTER,
    COOPERATIVE,
};
static const char *const KEYS[] = {
    "kernel",           "name",        "needs", "defines",    "params", "block",   "grid",
    "shared",           "args",        "bytes", "operations", "check",  "cluster", "cooperative",
    KERNEL_SOURCE_KEYS, "constraints", "sizes", NULL};

typedef struct {
    Arena *arena;
    const Node *entry, *values[G_N_ELEMENTS(KEYS)];
    Pb__Kernel *kernel;
    Param *params;
    Names *names; /* those that a formula may use so far */
} Reader;

gboolean is_kernel_entry(const Node *entry)
{
    return node_member(entry, KEYS[ENTRY]) != NULL;
}

static gboolean read_identity(const Reader *reader, GError **error)
{
    const Node *entry = reader->values[ENTRY], *name = reader->values[NAME];
    Pb__Kernel *kernel = reader->kernel;
    if (!node_check(entry, KEYS[ENTRY], kernel_check_entry, error))
        return FALSE;
    if (name && !node_check(name, KEYS[NAME], kernel_check_name, error))
        return FALSE;
    kernel->method = KERNEL_METHOD;
    kernel->entry = (char *)entry->text;
    char *function = arena_adopt(reader->arena, g_strndup(entry->text, strcspn(entry->text, "<")));
    kernel->name = name ? (char *)name->text : g_strdelimit(function, ":", '_');
    return TRUE;
}

static gboolean check_arch(const char *text, GError **error)
{
    return g_regex_match_simple("^sm_\\d{2,3}$", text, G_REGEX_CASELESS, 0) ||
           fail(error, ERROR_INPUT, "'%.80s' should be an architecture, such as sm_80", text);
}

static gboolean read_needs(const Reader *reader, GError **error)
{
    const Node *needs = reader->values[NEEDS];
    if (needs && !node_check(needs, KEYS[NEEDS], check_arch, error))
        return FALSE;
    reader->kernel->has_min_arch = needs != NULL;
    reader->kernel->min_arch = needs ? g_ascii_strtoull(needs->text + strlen("sm_"), NULL, 10) : 0;
    return TRUE;
}

/* Its values are whole numbers. If any starts with a letter, they are all words instead. */
static Param make_param(Arena *arena, const char *name, const char *sweep)
{
    Param param = {name, .defaults = sweep, .min = -G_MAXINT, .max = 1024 * GiB,
                   .unit = UNIT_BYTES};
    if (!g_regex_match_simple("(^|,) *[A-Za-z_]", sweep, 0, 0))
        return param;
    g_auto(GStrv) words = g_strsplit(sweep, ",", -1);
    const char **choices = arena_alloc(arena, (g_strv_length(words) + 1) * sizeof *choices);
    for (gsize i = 0; words[i]; i++)
        choices[i] = arena_strdup(arena, g_strstrip(words[i]));
    param.choices = choices;
    return param;
}

static gboolean add_param(const Reader *reader, const char *name, const Node *values,
                          gboolean defined, GError **error)
{
    enum { MAX_SWEEP_BYTES = 4 * KiB };
    Pb__Kernel *kernel = reader->kernel;
    const char *sweep = node_join_scalars(reader->arena, values, name, error);
    if (!sweep)
        return FALSE;
    if (names_get(reader->names, name))
        return node_fail(values, error, "there is a parameter named %s already", name);
    if (kernel->n_params == KERNEL_MAX_PARAMS || strlen(sweep) > MAX_SWEEP_BYTES)
        return node_fail(values, error, "a kernel may have %d parameters, each written in %d bytes",
                         KERNEL_MAX_PARAMS, MAX_SWEEP_BYTES);
    Param param = reader->params[kernel->n_params] = make_param(reader->arena, name, sweep);
    g_autoptr(GArray) swept = g_array_new(FALSE, FALSE, sizeof(gint64));
    if (!sweep_parse(&param, sweep, swept, error))
        return node_blame(values, error);
    for (const char *const *word = param.choices; word && *word; word++)
        if (!kernel_check_word(*word, error))
            return node_blame(values, error);
    names_set(reader->names, name, param.choices ? "word" : "1");
    Pb__Kernel__Param *declared = wire_new(reader->arena, &pb__kernel__param__descriptor);
    declared->name = (char *)name;
    declared->defined = defined;
    ARENA_APPEND(reader->arena, kernel, params, declared);
    return TRUE;
}

static gboolean read_params(const Reader *reader, int key, GError **error)
{
    const Node *map = reader->values[key];
    if (!map)
        return TRUE;
    if (!node_expect(map, NODE_MAP, KEYS[key], error))
        return FALSE;
    for (gsize i = 0; i < map->n_items; i += 2) {
        if (!node_check(map->items[i], KEYS[key], kernel_check_name, error))
            return FALSE;
        if (!add_param(reader, map->items[i]->text, map->items[i + 1], key == DEFINES, error))
            return FALSE;
    }
    return TRUE;
}

/* A list, a range or a plain number is swept, as a parameter of the key's name. */
static gboolean is_sweep(const Node *node)
{
    return node->kind == NODE_LIST || (node->kind == NODE_SCALAR &&
                                       g_regex_match_simple("^[\\d ,]+$|\\.\\.", node->text, 0, 0));
}

/* Refuses lists that were not meant as sweeps of numbers, such as [16, 16] or [sms, 2 * sms]. */
static gboolean read_swept_size(const Reader *reader, int key, GError **error)
{
    const Node *node = reader->values[key];
    const char *sweep = node_join_scalars(reader->arena, node, KEYS[key], error);
    if (!sweep)
        return FALSE;
    if (make_param(reader->arena, KEYS[key], sweep).choices)
        return node_fail(
            node, error,
            "%s sweeps numbers, not formulas; sweep one of params, and name it in a formula",
            KEYS[key]);
    if (g_regex_match_simple("(^|,) *(\\d+) *,(.*,)? *\\2 *(,|$)", sweep, 0, 0))
        return node_fail(node, error,
                         "%s repeats a value; a list is swept, and a shape reads {x: 16, y: 16}",
                         KEYS[key]);
    return add_param(reader, KEYS[key], node, FALSE, error);
}

static gboolean read_dim3(const Reader *reader, int key, char ***sizes, size_t *count,
                          GError **error)
{
    static const char *const AXES[] = {"x", "y", "z", NULL};
    const Node *node = reader->values[key], *axes[3] = {node};
    if (!node)
        return node_fail(reader->entry, error, "a kernel needs a %s", KEYS[key]);
    *sizes = arena_alloc(reader->arena, G_N_ELEMENTS(axes) * sizeof(char *));
    if (is_sweep(node)) {
        (*sizes)[(*count)++] = (char *)KEYS[key];
        return read_swept_size(reader, key, error);
    }
    if (node->kind == NODE_MAP && !node_read_map(node, "axis", AXES, axes, error))
        return FALSE;
    for (*count = 0; *count < (axes[2] ? 3U : axes[1] ? 2U : 1U); ++*count) {
        (*sizes)[*count] = "1";
        if (!formula_read(axes[*count], KEYS[key], reader->names, &(*sizes)[*count], error))
            return FALSE;
    }
    names_offer(reader->names, KEYS[key], 1);
    return TRUE;
}

/* A formula may use only the names that kernels/user/variant.c has worked out before it. */
static gboolean read_shape(const Reader *reader, GError **error)
{
    Pb__Kernel *kernel = reader->kernel;
    Names *names = reader->names;
    const Node *const *values = reader->values;
    names_offer(names, "sms", 1);
    names_offer(names, "l2", 1);
    if (!read_dim3(reader, BLOCK, &kernel->block, &kernel->n_block, error))
        return FALSE;
    if (values[CLUSTER] && !read_dim3(reader, CLUSTER, &kernel->cluster, &kernel->n_cluster, error))
        return FALSE;
    if (!formula_read(values[SHARED], KEYS[SHARED], names, &kernel->shared, error))
        return FALSE;
    names_offer(names, "resident", 1);
    if (values[CLUSTER])
        names_offer(names, "clusters", 1);
    if (!read_dim3(reader, GRID, &kernel->grid, &kernel->n_grid, error))
        return FALSE;
    gboolean ok = node_read_either(values[COOPERATIVE], KEYS[COOPERATIVE], "false", "true",
                                   &kernel->cooperative, error);
    kernel->has_cooperative = kernel->cooperative;
    return ok;
}

static gboolean read_work(const Reader *reader, const SpecText *given, GError **error)
{
    Pb__Kernel *kernel = reader->kernel;
    Names *names = reader->names;
    const Node *const *values = reader->values;
    ArgReader args = {reader->arena, given, names};
    if (!kernel_args_read(&args, values[ARGS], kernel, error))
        return FALSE;
    if (!formula_read(values[BYTES], KEYS[BYTES], names, &kernel->bytes, error))
        return FALSE;
    if (!formula_read(values[OPERATIONS], KEYS[OPERATIONS], names, &kernel->operations, error))
        return FALSE;
    return !values[CHECK] || kernel_check_read(&args, reader->entry, reader->params, kernel, error);
}

static gboolean read_keys(Reader *reader, const SpecText *given, GError **error)
{
    if (!node_read_map(reader->entry, "key", KEYS, reader->values, error))
        return FALSE;
    if (!read_identity(reader, error))
        return FALSE;
    if (!kernel_source_read(reader->arena, reader->entry, given, reader->kernel, error))
        return FALSE;
    if (!read_needs(reader, error))
        return FALSE;
    if (!read_params(reader, DEFINES, error) || !read_params(reader, PARAMS, error))
        return FALSE;
    if (!read_shape(reader, error))
        return FALSE;
    return read_work(reader, given, error);
}

const Benchmark *kernel_spec_read(Arena *arena, const Node *entry, const SpecText *given,
                                  GError **error)
{
    g_autoptr(Names) names = names_new();
    Reader reader = {arena, entry, .kernel = wire_new(arena, &pb__kernel__descriptor),
                     .params = arena_alloc(arena, (KERNEL_MAX_PARAMS + 1) * sizeof(Param)),
                     .names = names};
    if (!read_keys(&reader, given, error))
        return NULL;
    if (!kernel_check(reader.kernel, error) || !wire_check(&reader.kernel->base, error)) {
        node_blame(entry, error);
        return NULL;
    }
    Benchmark *benchmark = kernel_benchmark(arena, reader.kernel);
    benchmark->params = reader.params;
    return benchmark;
}
