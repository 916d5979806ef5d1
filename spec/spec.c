#include "spec/spec.h"

#include "base/embedded.h"
#include "base/error.h"
#include "base/fields.h"
#include "base/marks.h"
#include "base/text.h"
#include "base/text_set.h"
#include "base/wire.h"
#include "catalogue/sweep.h"
#include "catalogue/tool.h"
#include "catalogue/user_kernel.h"
#include "spec/attachments.h"
#include "spec/kernel_spec.h"
#include "spec/program_spec.h"
#include "spec/selector_json.h"

#include <string.h>

extern const EmbeddedFile suite_files[];

typedef struct {
    Spec *spec;
    Arena *arena;
    const SpecText *given;
    Arguments *param_overrides; /* a sweep under each name, in lower case */
    GHashTable *param_names;    /* of every benchmark in the spec */
    GHashTable
        *experiments; /* by a benchmark's name, or a kernel's hash; programs are never merged */
    GHashTable *seen_points;
    GPtrArray *tools; /* NULL until an entry names one */
    guint kernels, programs;
    double expanded; /* values and points so far, duplicates included */
} Reader;

void spec_free(Spec *spec)
{
    g_free(spec->name);
    g_ptr_array_unref(spec->targets.selector);
    g_ptr_array_unref(spec->experiments);
    g_clear_pointer(&spec->file_paths, g_hash_table_unref);
    arena_free(spec->arena);
    g_free(spec);
}

gboolean spec_text_add_file(SpecText *given, const char *name, const char *data, gsize size,
                            GError **error)
{
    const char *flaw;
    if (!g_utf8_validate_len(data, size, &flaw)) {
        gsize line = 1;
        while (flaw > data)
            line += *--flaw == '\n';
        return fail(error, ERROR_INPUT, "%s:%zu: not UTF-8 text; save the file as UTF-8", name,
                    line);
    }
    if (!given->files)
        given->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(given->files, g_strdup(name), g_strndup(data, size));
    return TRUE;
}

const char *spec_text_find_file(const SpecText *given, const char *name)
{
    return given->files ? g_hash_table_lookup(given->files, name) : NULL;
}

void spec_text_clear(SpecText *given)
{
    g_clear_pointer(&given->text, g_bytes_unref);
    g_clear_pointer(&given->files, g_hash_table_unref);
}

static Experiment *experiment_for(const Reader *reader, const Benchmark *benchmark)
{
    char *identity = benchmark->kernel ? arena_adopt(reader->arena, kernel_hash(benchmark->kernel))
                                       : (char *)benchmark->name;
    if (benchmark_is_program(benchmark))
        identity = arena_adopt(reader->arena, g_strdup_printf("%p", (void *)benchmark));
    Experiment *experiment = g_hash_table_lookup(reader->experiments, identity);
    if (!experiment) {
        experiment = arena_alloc(reader->arena, sizeof *experiment);
        experiment->benchmark = benchmark;
        g_ptr_array_add(reader->spec->experiments, experiment);
        g_hash_table_insert(reader->experiments, identity, experiment);
    }
    return experiment;
}

static gboolean read_axis(Reader *reader, const Param *param, const Node *given, GArray *values,
                          GError **error)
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

static gboolean override_axis(const Reader *reader, const Param *param, GArray *values,
                              GError **error)
{
    g_autofree char *folded = g_ascii_strdown(param->name, -1);
    const char *override = argument_text(reader->param_overrides, folded);
    if (!override)
        return TRUE;
    g_array_set_size(values, 0);
    return sweep_parse(param, override, values, error) || fail_in(error, "--param");
}

static Pb__Field *param_field_new(Arena *arena, const Param *param, gint64 value)
{
    return param->choices ? field_new_text(arena, param->name, param->choices[value])
                          : field_new_integer(arena, param->name, value);
}

/* Leaves out a point that the experiment has already. */
static void add_point(const Reader *reader, Experiment *experiment, Pb__Point *point)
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

/* The product of the axes, with the last one changing fastest. */
static void add_points(Reader *reader, const Benchmark *benchmark, GPtrArray *axes, gsize count)
{
    Experiment *experiment = experiment_for(reader, benchmark);
    Arena *arena = reader->arena;
    for (gsize index = 0; index < count; index++) {
        Pb__Point *point = wire_new(arena, &pb__point__descriptor);
        gsize stride = count;
        for (guint a = 0; a < axes->len; a++) {
            const GArray *axis = axes->pdata[a];
            stride /= axis->len;
            gint64 value = g_array_index(axis, gint64, index / stride % axis->len);
            ARENA_APPEND(arena, point, params,
                         param_field_new(arena, &benchmark->params[a], value));
        }
        add_point(reader, experiment, point);
    }
}

static gboolean read_params(Reader *reader, const Benchmark *benchmark, const Node *entry,
                            const Node *params, GError **error)
{
    g_autofree const char **names = benchmark_param_names(benchmark);
    g_autofree char *noun = g_strdup_printf("%s parameter", benchmark->name);
    const Node **given = arena_alloc(reader->arena, g_strv_length((GStrv)names) * sizeof(Node *));
    if (params && !node_expect(params, NODE_MAP, "params", error))
        return FALSE;
    if (params && !node_read_map(params, noun, names, given, error))
        return FALSE;

    g_autoptr(GPtrArray) axes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    double points = 1, longest_axis = 0;
    for (gsize i = 0; names[i]; i++) {
        GArray *values = g_array_new(FALSE, FALSE, sizeof(gint64));
        g_ptr_array_add(axes, values);
        if (!read_axis(reader, &benchmark->params[i], given[i], values, error))
            return FALSE;
        /* Values that --param replaces count too, since they took time to expand. */
        longest_axis = MAX(longest_axis, values->len);
        if (!override_axis(reader, &benchmark->params[i], values, error))
            return FALSE;
        longest_axis = MAX(longest_axis, values->len);
        sweep_normalise(values);
        points *= values->len;
    }
    reader->expanded += MAX(points, longest_axis);
    if (reader->expanded > MAX_POINTS) {
        fail(error, ERROR_TOO_LARGE, "this brings the spec to %.0f points; the limit is %d",
             reader->expanded, MAX_POINTS);
        return node_blame(entry, error);
    }
    add_points(reader, benchmark, axes, (gsize)points);
    return TRUE;
}

static gboolean read_kernel(Reader *reader, const Node *entry, GError **error)
{
    enum { MAX_KERNELS = 100 };
    if (++reader->kernels > MAX_KERNELS)
        return node_fail(entry, error, "a spec may have %d entries with kernels", MAX_KERNELS);
    const Benchmark *benchmark = kernel_spec_read(reader->arena, entry, reader->given, error);
    return benchmark && read_params(reader, benchmark, entry, NULL, error);
}

static gboolean read_program(Reader *reader, const Node *entry, GError **error)
{
    enum { MAX_PROGRAMS = 100 };
    if (++reader->programs > MAX_PROGRAMS)
        return node_fail(entry, error, "a spec may have %d entries with programs", MAX_PROGRAMS);
    const Benchmark *benchmark = program_spec_read(reader->arena, entry, reader->given, error);
    return benchmark && read_params(reader, benchmark, entry, NULL, error);
}

static gboolean list_tools(Reader *reader, GError **error)
{
    const SpecText *given = reader->given;
    if (!reader->tools)
        reader->tools = given->list_tools
                            ? given->list_tools(reader->arena, reader->spec->targets.selector,
                                                given->tools_data, error)
                            : g_ptr_array_new();
    return reader->tools != NULL;
}

static const Pb__Tool *find_tool(const GPtrArray *tools, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, tools->len + 1);
    for (guint i = 0; i < tools->len; i++)
        names[i] = ((const Pb__Tool *)tools->pdata[i])->name;
    if (tools->len == 0) {
        fail(error, ERROR_INPUT,
             "%s is not declared on any target; `gpufarm-agent`, `gpufarm up` and `gpufarm run` "
             "take --tool",
             name);
        return NULL;
    }
    int index = text_lookup("tool", name, names, error);
    return index < 0 ? NULL : tools->pdata[index];
}

/* It stands for a tool that no host declares, so that each is named as left out. */
static const Pb__Tool *undeclared_tool(Arena *arena, const char *name)
{
    Pb__Tool *tool = wire_new(arena, &pb__tool__descriptor);
    tool->name = (char *)name;
    tool->all_cards = TRUE;
    return tool;
}

static gboolean read_tool(Reader *reader, const Node *entry, GError **error)
{
    enum { TOOL, PARAMS, OTHERWISE, KEY_COUNT };
    static const char *const KEYS[] = {"tool", "params", "otherwise", NULL};
    const Node *values[KEY_COUNT];
    if (!node_read_map(entry, "key", KEYS, values, error))
        return FALSE;
    const Node *name = values[TOOL], *otherwise = values[OTHERWISE], *params = values[PARAMS];
    if (!node_check(name, KEYS[TOOL], tool_check_name, error) || !list_tools(reader, error))
        return FALSE;
    if (otherwise && !node_expect(otherwise, NODE_SCALAR, KEYS[OTHERWISE], error))
        return FALSE;
    const Pb__Tool *tool = find_tool(reader->tools, name->text, otherwise ? NULL : error);
    if (otherwise && (!tool || !tool->all_cards)) {
        tool = undeclared_tool(reader->arena, name->text);
        params = NULL;
    }
    const Benchmark *benchmark = tool ? tool_benchmark(reader->arena, tool, error) : NULL;
    if (!benchmark)
        return node_blame(name, error);
    Experiment *experiment = experiment_for(reader, benchmark);
    if (experiment->n_points > 0 && !experiment->otherwise != !otherwise)
        return node_fail(entry, error, "give otherwise in all entries for %s, or in none",
                         name->text);
    experiment->otherwise = otherwise ? otherwise->text : NULL;
    return read_params(reader, benchmark, entry, params, error);
}

static gboolean read_experiment(Reader *reader, const Node *entry, GError **error)
{
    enum { BENCHMARK, PARAMS, KERNEL, TOOL, PROGRAM, KEY_COUNT };
    static const char *const KEYS[] = {"benchmark", "params", "kernel", "tool", "program", NULL};
    const Node *values[KEY_COUNT];
    if (is_kernel_entry(entry))
        return read_kernel(reader, entry, error);
    if (is_program_entry(entry))
        return read_program(reader, entry, error);
    if (node_member(entry, KEYS[TOOL]))
        return read_tool(reader, entry, error);
    if (!node_expect(entry, NODE_MAP, "an experiment", error) ||
        !node_read_map(entry, "key", KEYS, values, error))
        return FALSE;
    if (!values[BENCHMARK])
        return node_fail(entry, error, "the experiment names no benchmark, and no kernel");
    if (!node_expect(values[BENCHMARK], NODE_SCALAR, "benchmark", error))
        return FALSE;
    const Benchmark *benchmark = catalogue_find(values[BENCHMARK]->text, error);
    if (!benchmark)
        return node_blame(values[BENCHMARK], error);
    return read_params(reader, benchmark, entry, values[PARAMS], error);
}

static gboolean set_name(Spec *spec, const char *name, GError **error)
{
    if (!text_check_label("name", name, error))
        return FALSE;
    g_free(spec->name);
    spec->name = g_strdup(name);
    return TRUE;
}

static gboolean read_setting(Spec *spec, const char *key, const Node *node, GError **error)
{
    if (!node_expect(node, NODE_SCALAR, key, error))
        return FALSE;
    if (policy_set(&spec->policy, key, node->text, error))
        return TRUE;
    fail_in(error, "%s", key);
    return node_blame(node, error);
}

static gboolean read_tags(Spec *spec, const Node *map, GError **error)
{
    if (!node_expect(map, NODE_MAP, "tags", error))
        return FALSE;
    Fields *tags = &spec->tags;
    tags->items = arena_alloc(spec->arena, (map->n_items / 2 + 1) * sizeof(Pb__Field *));
    for (gsize i = 0; i < map->n_items; i += 2) {
        const Node *name = map->items[i], *value = map->items[i + 1];
        if (!node_expect(value, NODE_SCALAR, "a tag", error))
            return FALSE;
        tags->items[tags->count++] = field_new_text(spec->arena, name->text, value->text);
        if (!marks_check(MARK_TAG, *tags, error))
            return node_blame(name, error);
    }
    return TRUE;
}

static gboolean override_tags(Spec *spec, const char *const *pairs, GError **error)
{
    Fields given;
    if (!marks_parse(spec->arena, MARK_TAG, pairs, &given, error))
        return FALSE;
    spec->tags = marks_merge(spec->arena, spec->tags, given);
    return marks_check(MARK_TAG, spec->tags, error);
}

static gboolean read_settings(const Reader *reader, const Node *root, GError **error)
{
    enum { NAME, TARGETS, TAGS, EXPERIMENTS, FIRST_SETTING };
    static const char *const KEYS[] = {"name", "targets", "tags", "experiments", POLICY_KEYS, NULL};
    const Node *values[G_N_ELEMENTS(KEYS)];
    if (!node_expect(root, NODE_MAP, "a spec", error) ||
        !node_read_map(root, "key", KEYS, values, error))
        return FALSE;
    if (values[NAME] && !node_expect(values[NAME], NODE_SCALAR, "name", error))
        return FALSE;
    if (values[NAME] && !set_name(reader->spec, values[NAME]->text, error))
        return node_blame(values[NAME], error);
    if (values[TARGETS] &&
        !targets_read(&reader->spec->targets, reader->arena, values[TARGETS], error))
        return FALSE;
    if (values[TAGS] && !read_tags(reader->spec, values[TAGS], error))
        return FALSE;
    for (gsize i = FIRST_SETTING; KEYS[i]; i++)
        if (values[i] && !read_setting(reader->spec, KEYS[i], values[i], error))
            return FALSE;
    return TRUE;
}

static gboolean read_experiments(Reader *reader, const Node *root, GError **error)
{
    const Node *entries = node_member(root, "experiments");
    if (entries && !node_expect(entries, NODE_LIST, "experiments", error))
        return FALSE;
    if (!entries || entries->n_items == 0)
        return node_fail(entries ? entries : root, error, "the spec has no experiments");
    for (gsize i = 0; i < entries->n_items; i++)
        if (!read_experiment(reader, entries->items[i], error))
            return FALSE;
    return TRUE;
}

static gboolean collect_param_overrides(Reader *reader, const char *const *pairs, GError **error)
{
    for (; *pairs; pairs++) {
        const char *sweep;
        g_autofree char *typed = text_split_pair(*pairs, &sweep, error);
        if (!typed)
            return fail_in(error, "--param");
        g_autofree char *name = g_ascii_strdown(typed, -1);
        if (argument_text(reader->param_overrides, name))
            return fail(error, ERROR_INPUT, "--param: %s is given twice; join values with commas",
                        name);
        arguments_add(reader->param_overrides, name, sweep);
    }
    return TRUE;
}

static gboolean apply_override(Spec *spec, const char *key, const char *const *texts,
                               GError **error)
{
    const char *text = texts[0];
    if (g_str_equal(key, "name"))
        return set_name(spec, text, error);
    if (g_str_equal(key, "tag"))
        return override_tags(spec, texts, error);
    if (policy_has(key))
        return policy_set(&spec->policy, key, text, error) || fail_in(error, "--%s", key);
    return targets_override(&spec->targets, key, texts, error);
}

static gboolean check_param_overrides(const Reader *reader, GError **error)
{
    g_autofree gpointer *known = g_hash_table_get_keys_as_array(reader->param_names, NULL);
    for (const char *const *name = arguments_names(reader->param_overrides); *name; name++)
        if (text_lookup("parameter", *name, (const char *const *)known, error) < 0)
            return fail_in(error, "--param");
    return TRUE;
}

static gboolean apply_overrides(const Reader *reader, const Arguments *overrides, GError **error)
{
    for (const char *const *key = arguments_names(overrides); *key; key++) {
        if (g_str_equal(*key, "param") || g_str_equal(*key, ATTACHMENT_ARGUMENT))
            continue;
        if (!apply_override(reader->spec, *key, argument_values(overrides, *key), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean names_tool(const char *name)
{
    return g_str_has_prefix(name, TOOL_PREFIX) && tool_check_name(name + strlen(TOOL_PREFIX), NULL);
}

static GBytes *built_in_text(const char *name, GError **error)
{
    const EmbeddedFile *suite = embedded_find(suite_files, name);
    if (suite)
        return g_bytes_new_static(suite->data, suite->end - suite->data);
    if (names_tool(name)) {
        char *text = g_strdup_printf("experiments: [{tool: %s}]", name + strlen(TOOL_PREFIX));
        return g_bytes_new_take(text, strlen(text));
    }

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Benchmark *const *benchmark = catalogue_benchmarks(); *benchmark; benchmark++)
        g_ptr_array_add(names, (gpointer)(*benchmark)->name);
    for (suite = suite_files; suite->name; suite++)
        g_ptr_array_add(names, (gpointer)suite->name);
    g_ptr_array_add(names, NULL);
    int index = text_lookup("file, suite or benchmark", name, (const char **)names->pdata, error);
    if (index < 0)
        return NULL;
    char *text =
        g_strdup_printf("experiments: [{benchmark: %s}]", catalogue_benchmarks()[index]->name);
    return g_bytes_new_take(text, strlen(text));
}

gboolean spec_has_kernels(const Spec *spec)
{
    for (guint i = 0; i < spec->experiments->len; i++)
        if (((const Experiment *)spec->experiments->pdata[i])->benchmark->kernel)
            return TRUE;
    return FALSE;
}

gboolean spec_has_programs(const Spec *spec)
{
    for (guint i = 0; i < spec->experiments->len; i++)
        if (benchmark_is_program(((const Experiment *)spec->experiments->pdata[i])->benchmark))
            return TRUE;
    return FALSE;
}

gboolean spec_is_built_in(const char *name)
{
    return embedded_find(suite_files, name) || catalogue_find(name, NULL);
}

Spec *spec_read(const SpecText *given, const Arguments *overrides, GError **error)
{
    const char *source = given->source;
    g_autoptr(GBytes) yaml = given->text ? g_bytes_ref(given->text) : built_in_text(source, error);
    if (!yaml)
        return NULL;
    g_autoptr(Spec) spec = g_new0(Spec, 1);
    spec->name = g_filename_display_basename(source);
    spec->targets.selector = selector_new();
    spec->policy = DEFAULT_POLICY;
    spec->experiments = g_ptr_array_new();
    Arena *arena = spec->arena = arena_new();

    g_autoptr(GHashTable) experiments = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Arguments) param_overrides = arguments_new();
    g_autoptr(GHashTable) param_names = text_set_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SpecText whole = *given;
    whole.attachments = argument_values(overrides, ATTACHMENT_ARGUMENT);
    Reader reader = {spec, arena, &whole, param_overrides, param_names, experiments, seen};

    gsize size;
    const char *data = g_bytes_get_data(yaml, &size);
    const Node *root = yaml_tree_read(arena, source, size ? data : "", size, error);
    if (!root)
        return NULL;
    if (!collect_param_overrides(&reader, argument_values(overrides, "param"), error))
        return NULL;
    /* The targets come first, since they decide which tools there are. */
    if (!read_settings(&reader, root, error) || !apply_overrides(&reader, overrides, error))
        return NULL;
    gboolean has_experiments = read_experiments(&reader, root, error);
    g_clear_pointer(&reader.tools, g_ptr_array_unref);
    if (!has_experiments || !check_param_overrides(&reader, error))
        return NULL;
    return g_steal_pointer(&spec);
}

static gboolean fail_unmatched(const Spec *spec, const char *noun, GError **error)
{
    if (spec->targets.selector->len == 0)
        return fail(error, ERROR_INPUT, "no %s is known to measure on", noun);
    g_autofree char *selector = selector_to_text(spec->targets.selector);
    return fail(error, ERROR_INPUT, "no known %s matches the targets %s", noun, selector);
}

gboolean spec_may_skip(const Spec *spec, const Experiment *experiment, GError **error)
{
    const Benchmark *benchmark = experiment->benchmark;
    if (spec->targets.skip_unmatched)
        return TRUE;
    const char *host = benchmark->tool ? "host, with all its GPUs," : "host";
    fail_unmatched(spec, benchmark->kind == ON_GPU ? "GPU" : host, error);
    return fail_in(error, "%s", benchmark->name);
}

char *spec_describe_left_out(const Experiment *experiment, const char *hosts)
{
    return g_strdup_printf("%s is not declared for all cards on %s, so %s",
                           experiment->benchmark->tool->name, hosts, experiment->otherwise);
}

gboolean spec_fail_unmatched(const Spec *spec, GError **error)
{
    return fail_unmatched(spec, "device", error);
}
