#include "spec/points.h"

#include "base/error.h"
#include "base/text.h"
#include "base/text_set.h"
#include "base/wire.h"
#include "catalogue/formula.h"
#include "catalogue/sweep.h"

enum { MAX_CONSTRAINTS = 32, MAX_CONSTRAINT_STEPS = 500000 };

struct PointReader {
    Arena *arena;
    Arguments *overrides;    /* a sweep under each name, in lower case */
    GHashTable *param_names; /* of every benchmark in the spec */
    GHashTable *seen_points;
    double expanded; /* values and points so far, duplicates included */
    gint64 steps;    /* values and constraints tried so far, in entries with constraints */
};

/* One entry's combinations, with the last parameter changing fastest. */
typedef struct {
    PointReader *reader;
    Experiment *experiment;
    const Param *params;
    const Node *entry;
    GPtrArray *axes; /* each parameter's values */
    const Node **constraints;
    /* How many parameters need a value before each constraint can be tried. */
    guint depths[MAX_CONSTRAINTS];
    /* The combination at hand. */
    gint64 *values;
    Names *names;
    gsize found;
} Product;

static gboolean add_override(PointReader *reader, const char *pair, GError **error)
{
    const char *sweep;
    g_autofree char *typed = text_split_pair(pair, &sweep, error);
    if (!typed)
        return fail_in(error, "--param");
    g_autofree char *name = g_ascii_strdown(typed, -1);
    if (argument_text(reader->overrides, name))
        return fail(error, ERROR_INPUT, "--param: %s is given twice; join values with commas",
                    name);
    arguments_add(reader->overrides, name, sweep);
    return TRUE;
}

PointReader *point_reader_new(Arena *arena, const char *const *overrides, GError **error)
{
    g_autoptr(PointReader) reader = g_new(PointReader, 1);
    *reader = (PointReader){arena, arguments_new(), text_set_new(),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (; *overrides; overrides++)
        if (!add_override(reader, *overrides, error))
            return NULL;
    return g_steal_pointer(&reader);
}

void point_reader_free(PointReader *reader)
{
    arguments_free(reader->overrides);
    g_hash_table_unref(reader->param_names);
    g_hash_table_unref(reader->seen_points);
    g_free(reader);
}

gboolean point_reader_finish(const PointReader *reader, GError **error)
{
    g_autofree gpointer *known = g_hash_table_get_keys_as_array(reader->param_names, NULL);
    for (const char *const *name = arguments_names(reader->overrides); *name; name++)
        if (text_lookup("parameter", *name, (const char *const *)known, error) < 0)
            return fail_in(error, "--param");
    return TRUE;
}

static gboolean read_axis(PointReader *reader, const Param *param, const Node *given,
                          GArray *values, GError **error)
{
    g_hash_table_add(reader->param_names, (gpointer)param->name);
    if (!given)
        return sweep_parse(param, param->defaults, values, error);
    const Node **scalars = node_scalars(reader->arena, given, param->name, error);
    if (!scalars)
        return FALSE;
    for (; *scalars; scalars++)
        if (!sweep_parse(param, (*scalars)->text, values, error))
            return node_blame(*scalars, error);
    return TRUE;
}

static gboolean override_axis(const PointReader *reader, const Param *param, GArray *values,
                              GError **error)
{
    g_autofree char *folded = g_ascii_strdown(param->name, -1);
    const char *override = argument_text(reader->overrides, folded);
    if (!override)
        return TRUE;
    g_array_set_size(values, 0);
    return sweep_parse(param, override, values, error) || fail_in(error, "--param");
}

static gboolean count_points(const Product *product, double count, GError **error)
{
    product->reader->expanded += count;
    if (product->reader->expanded <= MAX_POINTS)
        return TRUE;
    fail(error, ERROR_TOO_LARGE, "this brings the spec to %.0f points%s; the limit is %d",
         product->reader->expanded, product->constraints ? " or more" : "", MAX_POINTS);
    return node_blame(product->entry, error);
}

static gboolean read_axes(const Product *product, const Node **given, GError **error)
{
    double points = 1, longest_axis = 0;
    for (gsize i = 0; product->params[i].name; i++) {
        GArray *values = g_array_new(FALSE, FALSE, sizeof(gint64));
        g_ptr_array_add(product->axes, values);
        if (!read_axis(product->reader, &product->params[i], given[i], values, error))
            return FALSE;
        /* Values that --param replaces count too, since they took time to expand. */
        longest_axis = MAX(longest_axis, values->len);
        if (!override_axis(product->reader, &product->params[i], values, error))
            return FALSE;
        longest_axis = MAX(longest_axis, values->len);
        sweep_normalise(values);
        points *= values->len;
    }
    /* What constraints leave is counted as it is found. */
    return count_points(product, product->constraints ? longest_axis : MAX(points, longest_axis),
                        error);
}

static void set_value(const Product *product, guint axis, guint index)
{
    const Param *param = &product->params[axis];
    gint64 value = g_array_index((GArray *)product->axes->pdata[axis], gint64, index);
    product->values[axis] = value;
    if (!product->constraints)
        return;
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value);
    names_set(product->names, param->name, param->choices ? param->choices[value] : digits);
}

static gboolean evaluate(const Product *product, const Node *constraint, double *value,
                         GError **error)
{
    return formula_evaluate(constraint->text, product->names, value, error) ||
           node_blame_in(constraint, "constraints", error);
}

/* To a formula, a mistyped word is only unequal. */
static gboolean check_words(const Product *product, const Param *param, const Node *constraint,
                            GError **error)
{
    g_autofree char *name = g_regex_escape_string(param->name, -1);
    g_autofree char *pattern = g_strdup_printf("(?|\\b%s\\s*[=!]=\\s*(?|'([^']*)'|\"([^\"]*)\"|([a-"
                                               "z_]\\w*))|\\b([a-z_]\\w*)\\s*[=!]=\\s*%s\\b)",
                                               name, name);
    g_autoptr(GRegex) comparison = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(comparison, constraint->text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 1);
        if (!names_get(product->names, word) &&
            text_lookup("value", word, param->choices, error) < 0) {
            fail_in(error, "constraints: %s", param->name);
            return node_blame(constraint, error);
        }
    }
    return TRUE;
}

/* Each is tried once here, so that a slip shows even if another rules out all that it would see. */
static gboolean prepare_constraints(Product *product, GError **error)
{
    for (guint axis = 0; axis < product->axes->len; axis++)
        set_value(product, axis, 0);
    for (gsize c = 0; product->constraints && product->constraints[c]; c++) {
        const Node *constraint = product->constraints[c];
        double value;
        if (c == MAX_CONSTRAINTS)
            return node_fail(constraint, error, "an entry may have %d constraints",
                             MAX_CONSTRAINTS);
        if (!evaluate(product, constraint, &value, error))
            return FALSE;
        if (!g_regex_match_simple("[<>=!]|\\bnot\\b", constraint->text, G_REGEX_CASELESS, 0))
            return node_fail(constraint, error,
                             "constraints: '%s' should compare, as in n %% block == 0",
                             constraint->text);
        for (guint axis = 0; axis < product->axes->len; axis++) {
            const Param *param = &product->params[axis];
            if (formula_mentions(constraint->text, param->name))
                product->depths[c] = axis + 1;
            if (param->choices && !check_words(product, param, constraint, error))
                return FALSE;
        }
    }
    return TRUE;
}

/* Those that can first be tried at this depth. */
static gboolean try_constraints(const Product *product, guint depth, gboolean *hold, GError **error)
{
    double value = 1;
    for (gsize c = 0; product->constraints[c] && value != 0; c++) {
        if (product->depths[c] != depth)
            continue;
        product->reader->steps++;
        if (!evaluate(product, product->constraints[c], &value, error))
            return FALSE;
    }
    *hold = value != 0;
    if (++product->reader->steps <= MAX_CONSTRAINT_STEPS)
        return TRUE;
    fail(error, ERROR_TOO_LARGE,
         "the constraints take more than the limit of %d tries; sweep fewer values, or list the "
         "parameters that they name first",
         MAX_CONSTRAINT_STEPS);
    return node_blame(product->entry, error);
}

static Pb__Point *point_at_hand(const Product *product)
{
    Arena *arena = product->reader->arena;
    Pb__Point *point = wire_new(arena, &pb__point__descriptor);
    for (guint axis = 0; axis < product->axes->len; axis++) {
        const Param *param = &product->params[axis];
        gint64 value = product->values[axis];
        ARENA_APPEND(arena, point, params,
                     param->choices ? field_new_text(arena, param->name, param->choices[value])
                                    : field_new_integer(arena, param->name, value));
    }
    return point;
}

/* Leaves out a point that the experiment has already. */
static void add_point(const PointReader *reader, Experiment *experiment, Pb__Point *point)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%p", (void *)experiment);
    for (gsize i = 0; i < point->n_params; i++) {
        const Pb__Field *param = point->params[i];
        g_autofree char *value = field_format(param);
        g_string_append_printf(key, ",%s:%u=%s", param->name, param->value_case, value);
    }
    if (g_hash_table_add(reader->seen_points, g_string_free(key, FALSE)))
        ARENA_APPEND(reader->arena, experiment, points, point);
}

/* With the first `depth` parameters as they are. */
static gboolean add_points(Product *product, guint depth, GError **error)
{
    gboolean allowed = TRUE;
    if (product->constraints && !try_constraints(product, depth, &allowed, error))
        return FALSE;
    if (!allowed)
        return TRUE;
    if (depth == product->axes->len) {
        add_point(product->reader, product->experiment, point_at_hand(product));
        product->found++;
        return !product->constraints || count_points(product, 1, error);
    }
    for (guint index = 0; index < ((GArray *)product->axes->pdata[depth])->len; index++) {
        set_value(product, depth, index);
        if (!add_points(product, depth + 1, error))
            return FALSE;
    }
    return TRUE;
}

gboolean points_read(PointReader *reader, Experiment *experiment, const Benchmark *benchmark,
                     const Node *entry, const Node *params, GError **error)
{
    g_autofree const char **param_names = benchmark_param_names(benchmark);
    gsize count = g_strv_length((GStrv)param_names);
    g_autofree char *noun = g_strdup_printf("%s parameter", benchmark->name);
    const Node **given = arena_alloc(reader->arena, count * sizeof(Node *));
    if (params && !node_expect(params, NODE_MAP, "params", error))
        return FALSE;
    if (params && !node_read_map(params, noun, param_names, given, error))
        return FALSE;

    g_autoptr(GPtrArray) axes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(Names) names = names_new();
    Product product = {reader, experiment, benchmark->params, entry, axes, .names = names};
    product.values = arena_alloc(reader->arena, count * sizeof(gint64));
    const Node *constraints = node_member(entry, "constraints");
    if (constraints && (constraints->kind != NODE_LIST || constraints->n_items > 0)) {
        product.constraints = node_scalars(reader->arena, constraints, "constraints", error);
        if (!product.constraints)
            return FALSE;
    }
    if (!read_axes(&product, given, error))
        return FALSE;
    if (!prepare_constraints(&product, error))
        return FALSE;
    if (!add_points(&product, 0, error))
        return FALSE;
    return product.found > 0 ||
           node_fail(constraints, error, "no combination of the values meets the constraints");
}
