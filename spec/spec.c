#include "spec/spec.h"

#include "base/embedded.h"
#include "base/error.h"
#include "base/fields.h"
#include "base/marks.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/tool.h"
#include "catalogue/user_kernel.h"
#include "spec/attachments.h"
#include "spec/kernel_spec.h"
#include "spec/points.h"
#include "spec/program_spec.h"
#include "spec/selector_json.h"
#include "spec/tool_spec.h"
#include "spec/tuning_spec.h"

#include <string.h>

extern const EmbeddedFile suite_files[];

typedef struct {
    Spec *spec;
    Arena *arena;
    const SpecText *given;
    PointReader *points;
    GHashTable
        *experiments; /* by a benchmark's name, or a kernel's hash; programs are never merged */
    GPtrArray *tools; /* NULL until an entry names one */
    const char *const *sizes;
    guint kernels, programs;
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
    if (!g_utf8_validate_len(data, size, &flaw))
        return fail(error, ERROR_INPUT, "%s:%u: not UTF-8 text; save the file as UTF-8", name,
                    text_line_at(data, flaw));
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

static gboolean read_params(const Reader *reader, const Benchmark *benchmark, const Node *entry,
                            const Node *params, GError **error)
{
    return points_read(reader->points, experiment_for(reader, benchmark), benchmark, entry, params,
                       error);
}

static gboolean read_kernel(Reader *reader, const Node *entry, GError **error)
{
    enum { MAX_KERNELS = 100 };
    if (++reader->kernels > MAX_KERNELS)
        return node_fail(entry, error, "a spec may have %d entries with kernels", MAX_KERNELS);
    const Benchmark *benchmark = kernel_spec_read(reader->arena, entry, reader->given, error);
    if (!benchmark || !tuning_read_sizes(reader->arena, benchmark, entry, reader->sizes, error))
        return FALSE;
    return read_params(reader, benchmark, entry, NULL, error);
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

static gboolean read_tool(Reader *reader, const Node *entry, GError **error)
{
    ToolEntry tool;
    if (!list_tools(reader, error))
        return FALSE;
    if (!tool_spec_read(reader->arena, entry, reader->tools, &tool, error))
        return FALSE;
    Experiment *experiment = experiment_for(reader, tool.benchmark);
    if (experiment->n_points > 0 && !experiment->otherwise != !tool.otherwise)
        return node_fail(entry, error, "give otherwise in all entries for %s, or in none",
                         tool.benchmark->tool->name);
    experiment->otherwise = tool.otherwise;
    return read_params(reader, tool.benchmark, entry, tool.params, error);
}

static gboolean read_experiment(Reader *reader, const Node *entry, GError **error)
{
    enum { BENCHMARK, PARAMS, CONSTRAINTS, KERNEL, TOOL, PROGRAM, KEY_COUNT };
    static const char *const KEYS[] = {"benchmark", "params",  "constraints", "kernel",
                                       "tool",      "program", NULL};
    const Node *values[KEY_COUNT];
    if (is_kernel_entry(entry))
        return read_kernel(reader, entry, error);
    if (is_program_entry(entry))
        return read_program(reader, entry, error);
    if (is_tool_entry(entry))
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
    return policy_set(&spec->policy, key, node->text, error) || node_blame_in(node, key, error);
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

static gboolean apply_overrides(const Reader *reader, const Arguments *overrides, GError **error)
{
    static const char *const FOR_ENTRIES[] = {"param", "size", ATTACHMENT_ARGUMENT, NULL};
    for (const char *const *key = arguments_names(overrides); *key; key++) {
        if (g_strv_contains(FOR_ENTRIES, *key))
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

GBytes *spec_yaml(const SpecText *given, GError **error)
{
    return given->text ? g_bytes_ref(given->text) : built_in_text(given->source, error);
}

Spec *spec_read(const SpecText *given, const Arguments *overrides, GError **error)
{
    const char *source = given->source;
    g_autoptr(GBytes) yaml = spec_yaml(given, error);
    if (!yaml)
        return NULL;
    g_autoptr(Spec) spec = g_new0(Spec, 1);
    spec->name = g_filename_display_basename(source);
    spec->targets.selector = selector_new();
    spec->policy = DEFAULT_POLICY;
    spec->experiments = g_ptr_array_new();
    Arena *arena = spec->arena = arena_new();

    g_autoptr(GHashTable) experiments = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(PointReader) points =
        point_reader_new(arena, argument_values(overrides, "param"), error);
    if (!points)
        return NULL;
    SpecText whole = *given;
    whole.attachments = argument_values(overrides, ATTACHMENT_ARGUMENT);
    Reader reader = {spec, arena, &whole, points, experiments};
    reader.sizes = argument_values(overrides, "size");

    gsize size;
    const char *data = g_bytes_get_data(yaml, &size);
    const Node *root = yaml_tree_read(arena, source, size ? data : "", size, error);
    if (!root)
        return NULL;
    /* The targets come first, since they decide which tools there are. */
    if (!read_settings(&reader, root, error) || !apply_overrides(&reader, overrides, error))
        return NULL;
    gboolean has_experiments = read_experiments(&reader, root, error);
    g_clear_pointer(&reader.tools, g_ptr_array_unref);
    if (!has_experiments || !point_reader_finish(points, error))
        return NULL;
    return tuning_apply_budget(spec, error) ? g_steal_pointer(&spec) : NULL;
}

static gboolean fail_unmatched(const Spec *spec, const char *noun, GError **error)
{
    const char *hint = "see `gpufarm devices` for a farm, or `gpufarm doctor` for this machine";
    if (spec->targets.selector->len == 0)
        return fail(error, ERROR_INPUT, "no %s is known to measure on; %s", noun, hint);
    g_autofree char *selector = selector_to_text(spec->targets.selector);
    return fail(error, ERROR_INPUT, "no known %s matches the targets %s; %s", noun, selector, hint);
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
