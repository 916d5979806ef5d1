#include "analysis/baseline/baseline_file.h"

#include "base/error.h"
#include "base/files.h"
#include "base/message_json.h"
#include "catalogue/sweep.h"

#include <string.h>

gboolean baseline_check_name(const char *name, GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\\z", name, 0, 0))
        return fail(
            error, ERROR_INPUT,
            "'%.80s' cannot name a baseline: use up to 64 letters, digits, '_', '.' and '-'", name);
    return TRUE;
}

/* Also turns "512MiB" into its number, and "READ" into "read". */
static gboolean check_param(Arena *arena, const Benchmark *benchmark, Pb__Field **field,
                            GError **error)
{
    const Param *param = benchmark_param(benchmark, (*field)->name);
    if (!param)
        return fail(error, ERROR_INPUT, "it has no parameter '%s'", (*field)->name);
    g_autofree char *text = field_format(*field);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(gint64));
    if (!sweep_parse(param, text, values, error))
        return FALSE;
    if (values->len != 1)
        return fail(error, ERROR_INPUT, "%s takes one value; write a line for each", param->name);
    gint64 value = g_array_index(values, gint64, 0);
    *field = param->choices ? field_new_text(arena, param->name, param->choices[value])
                            : field_new_integer(arena, param->name, value);
    return TRUE;
}

/* Whether it is in a family of the built-in benchmarks, as bandwidth.drm is. */
static gboolean seems_built_in(const char *name)
{
    for (const Benchmark *const *known = catalogue_benchmarks(); *known; known++)
        if (g_ascii_strncasecmp((*known)->name, name, strcspn((*known)->name, ".") + 1) == 0)
            return TRUE;
    return FALSE;
}

/* A line that was written by hand has no count of runs. With a typo in it, it would never apply. */
static gboolean check_line(Arena *arena, Pb__BaselineLine *line, GError **error)
{
    if (line->run_scatter < 0 || line->card_scatter < 0)
        return fail(error, ERROR_INPUT, "a scatter cannot be negative");
    if (line->has_runs || (!line->has_warn && !line->has_fail) || !seems_built_in(line->benchmark))
        return TRUE;
    const Benchmark *built_in = catalogue_find(line->benchmark, error);
    if (!built_in)
        return FALSE;
    line->benchmark = (char *)built_in->name;
    for (gsize i = 0; i < line->n_params; i++)
        if (!check_param(arena, built_in, &line->params[i], error))
            return FALSE;
    const Metric *metric = built_in->metrics;
    while (metric->name && g_ascii_strcasecmp(metric->name, line->metric) != 0)
        metric++;
    if (!metric->name)
        return fail(error, ERROR_INPUT, "it has no metric '%s'", line->metric);
    line->metric = (char *)metric->name;
    if (line->unit && !g_str_equal(line->unit, metric->unit))
        return fail(error, ERROR_INPUT, "its %s is in '%s'", metric->name, metric->unit);
    return TRUE;
}

static gboolean check_lines(Arena *arena, Pb__BaselineLine *const *lines, gsize count,
                            GError **error)
{
    for (gsize i = 0; i < count; i++)
        if (!check_line(arena, lines[i], error))
            return fail_in(error, "%s", lines[i]->benchmark);
    return TRUE;
}

static gboolean check_content(Arena *arena, const Pb__Baseline *content, GError **error)
{
    if (content->version != BASELINE_VERSION)
        return fail(error, ERROR_INPUT, "it has version %" G_GINT64_FORMAT "; upgrade gpufarm",
                    content->version);
    for (gsize i = 0; i < content->n_models; i++) {
        const Pb__BaselineModel *model = content->models[i];
        if (!check_lines(arena, model->figures, model->n_figures, error) ||
            !check_lines(arena, model->scatter, model->n_scatter, error))
            return fail_in(error, "%s", model->model);
    }
    if (!check_lines(arena, content->scatter, content->n_scatter, error))
        return FALSE;
    return baseline_check_name(content->name, error);
}

static json_t *parse(const char *text, GError **error)
{
    json_error_t problem;
    g_autoptr(json_t) json =
        json_loads(skip_byte_order_mark((char *)text), JSON_REJECT_DUPLICATES, &problem);
    if (!json)
        fail(error, ERROR_INPUT, "line %d: not valid JSON: %s", problem.line, problem.text);
    else if (g_strcmp0(json_text_at(json, "format"), BASELINE_FORMAT) != 0)
        fail(error, ERROR_INPUT, "not a baseline; `gpufarm baseline create` makes one");
    else
        return g_steal_pointer(&json);
    return NULL;
}

Baseline *baseline_from_text(const char *text, GError **error)
{
    g_autoptr(json_t) json = parse(text, error);
    g_autoptr(Arena) arena = arena_new();
    Pb__Baseline *content =
        json ? message_from_json(arena, &pb__baseline__descriptor, json, error) : NULL;
    if (!content || !check_content(arena, content, error))
        return NULL;
    return baseline_new(g_steal_pointer(&arena), content);
}

static void append_value(GString *text, json_t *value, int depth);

static void append_members(GString *text, json_t *object, int depth)
{
    const char *key, *before = "{";
    json_t *member;
    json_object_foreach (object, key, member) {
        g_string_append_printf(text, "%s\n%*s\"%s\": ", before, 2 * depth + 2, "", key);
        append_value(text, member, depth + 1);
        before = ",";
    }
    g_string_append_printf(text, "\n%*s}", 2 * depth, "");
}

static void append_elements(GString *text, json_t *array, int depth)
{
    for (gsize i = 0; i < json_array_size(array); i++) {
        g_string_append_printf(text, "%s\n%*s", i ? "," : "[", 2 * depth + 2, "");
        append_value(text, json_array_get(array, i), depth + 1);
    }
    g_string_append_printf(text, "\n%*s]", 2 * depth, "");
}

/* Only lists, and what holds them, take several lines. */
static void append_value(GString *text, json_t *value, int depth)
{
    if (json_array_size(value) > 0) {
        append_elements(text, value, depth);
    } else if (depth == 0 || json_object_get(value, "figures") ||
               json_object_get(value, "scatter")) {
        append_members(text, value, depth);
    } else {
        g_autofree char *compact = json_to_text(value);
        g_string_append(text, compact);
    }
}

char *baseline_to_text(const Baseline *baseline)
{
    g_autoptr(json_t) json = message_to_json(&baseline->content->base);
    GString *text = g_string_new(NULL);
    append_value(text, json, 0);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
