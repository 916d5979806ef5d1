#include "record/filter.h"

#include "base/error.h"
#include "base/hosts.h"
#include "base/marks.h"
#include "base/text.h"
#include "catalogue/sweep.h"

#include <string.h>

enum { MAX_MARK_PATTERNS = 100 };

static void condition_free(Condition *condition)
{
    g_strfreev(condition->values);
    g_clear_pointer(&condition->patterns, pattern_set_free);
    g_clear_pointer(&condition->params, g_hash_table_unref);
    g_clear_pointer(&condition->marks, g_ptr_array_unref);
    g_free(condition);
}

void filter_free(Filter *filter)
{
    for (int i = 0; i < DIMENSION_COUNT; i++)
        g_clear_pointer(&filter->conditions[i], condition_free);
    arguments_free(filter->given);
    g_date_time_unref(filter->now);
    g_free(filter);
}

static gboolean passes(const Condition *condition, const char *value)
{
    return !condition || pattern_set_matches(condition->patterns, value);
}

static void add_integer(GHashTable *set, gint64 value)
{
    g_hash_table_add(set, g_strdup_printf("%" G_GINT64_FORMAT, value));
}

/* gpufarm writes 1e-07 where PostgreSQL writes 0.0000001, and either may be typed. */
static void add_both_notations(GHashTable *set, const char *text)
{
    enum { MAX_DECIMALS = 350 };
    char *end;
    double number = g_ascii_strtod(text, &end);
    g_autofree char *shortest = double_format(number);
    if (*end || !strchr(shortest, 'e'))
        return;
    g_hash_table_add(set, g_steal_pointer(&shortest));
    for (int decimals = 0; decimals <= MAX_DECIMALS; decimals++) {
        g_autofree char *in_full = g_strdup_printf("%.*f", decimals, number);
        if (g_ascii_strtod(in_full, NULL) == number) {
            g_hash_table_add(set, g_steal_pointer(&in_full));
            return;
        }
    }
}

/* The text as a whole, and each part of it between commas, also as a size. */
static void add_plain_values(GHashTable *set, const char *text)
{
    char *folded = g_ascii_strdown(text, -1);
    g_auto(GStrv) parts = g_strsplit(folded, ",", -1);
    g_hash_table_add(set, folded);
    for (GStrv part = parts; *part; part++) {
        gint64 size;
        g_hash_table_add(set, g_strdup(g_strstrip(*part)));
        add_both_notations(set, *part);
        if (quantity_parse(*part, UNIT_BYTES, &size, NULL))
            add_integer(set, size);
    }
}

/* The sweep as each built-in benchmark with such a parameter would read it. If none can, it is a
 * slip, unless the filter is for other benchmarks than those. */
static gboolean add_swept_values(GHashTable *set, const char *name, const char *sweep,
                                 const Condition *benchmarks, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    gboolean understood = FALSE;
    for (const Benchmark *const *benchmark = catalogue_benchmarks(); *benchmark; benchmark++) {
        const Param *param = benchmark_param(*benchmark, name);
        g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(gint64));
        gboolean may_refuse = !refusal && passes(benchmarks, (*benchmark)->name);
        if (!param || !sweep_parse(param, sweep, values, may_refuse ? &refusal : NULL))
            continue;
        understood = TRUE;
        for (guint i = 0; i < values->len; i++) {
            gint64 value = g_array_index(values, gint64, i);
            if (param->choices)
                g_hash_table_add(set, g_strdup(param->choices[value]));
            else
                add_integer(set, value);
        }
    }
    return understood || !refusal || fail(error, ERROR_INPUT, "%s", refusal->message);
}

/* Stored figures may be of any benchmark, so NAME=VALUES is taken both as a sweep and as text. */
static gboolean read_params(Condition *condition, const Condition *benchmarks, GError **error)
{
    condition->params =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    for (GStrv pair = condition->values; *pair; pair++) {
        const char *sweep;
        g_autofree char *typed_name = text_split_pair(*pair, &sweep, error);
        if (!typed_name)
            return FALSE;
        g_autofree char *name = g_ascii_strdown(typed_name, -1);
        if (!g_hash_table_contains(condition->params, name))
            g_hash_table_insert(condition->params, g_strdup(name),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
        GHashTable *set = g_hash_table_lookup(condition->params, name);
        if (!add_swept_values(set, name, sweep, benchmarks, error))
            return FALSE;
        add_plain_values(set, sweep);
    }
    return TRUE;
}

static void wanted_mark_free(gpointer data)
{
    WantedMark *mark = data;
    g_free(mark->name);
    g_strfreev(mark->values);
    g_clear_pointer(&mark->patterns, pattern_set_free);
    g_free(mark);
}

static WantedMark *wanted_mark_named(GPtrArray *marks, const char *name)
{
    for (guint i = 0; i < marks->len; i++)
        if (g_str_equal(((WantedMark *)marks->pdata[i])->name, name))
            return marks->pdata[i];
    WantedMark *mark = g_new(WantedMark, 1);
    *mark = (WantedMark){g_strdup(name), g_new0(char *, MAX_MARK_PATTERNS + 1)};
    g_ptr_array_add(marks, mark);
    return mark;
}

static gboolean read_marks(Condition *condition, GError **error)
{
    if (g_strv_length(condition->values) > MAX_MARK_PATTERNS)
        return fail(error, ERROR_INPUT, "it may be given %d times at most", MAX_MARK_PATTERNS);
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *marks = condition->marks = g_ptr_array_new_with_free_func(wanted_mark_free);
    for (GStrv pair = condition->values; *pair; pair++) {
        const Pb__Field *given = mark_split(arena, *pair, error);
        if (!given)
            return FALSE;
        if (strlen(given->text) > MAX_MARK_VALUE_BYTES)
            return fail(error, ERROR_INPUT, "the pattern for '%.80s' is longer than %d bytes",
                        given->name, MAX_MARK_VALUE_BYTES);
        GStrv values = wanted_mark_named(marks, given->name)->values;
        values[g_strv_length(values)] = g_strdup(given->text);
        g_free(*pair);
        *pair = g_strconcat(given->name, "=", given->text, NULL);
    }
    for (guint i = 0; i < marks->len; i++) {
        WantedMark *mark = marks->pdata[i];
        mark->patterns = pattern_set_new((const char *const *)mark->values);
    }
    return TRUE;
}

/* So that 007 is 7. */
static gboolean respell_numbers(const char *name, GStrv values, GError **error)
{
    for (GStrv value = values; *value; value++) {
        gint64 number;
        if (!argument_parse_integer(name, *value, 1, G_MAXINT64, &number, error))
            return FALSE;
        g_free(*value);
        *value = g_strdup_printf("%" G_GINT64_FORMAT, number);
    }
    return TRUE;
}

static gboolean add_condition(Filter *filter, const Dimension *dimension, const char *const *given,
                              GError **error)
{
    Condition *condition = filter->conditions[dimension - DIMENSIONS] = g_new0(Condition, 1);
    condition->values =
        dimension->traits & HOST_LIST ? hosts_expand(given, error) : g_strdupv((GStrv)given);
    if (!condition->values)
        return fail_in(error, "%s", dimension->name);
    if (dimension->place == IN_PARAMS)
        return read_params(condition, filter->conditions[DIMENSION_benchmark], error) ||
               fail_in(error, "%s", dimension->name);
    if (dimension->place == IN_MARKS)
        return read_marks(condition, error) || fail_in(error, "%s", dimension->name);
    if (dimension->traits & NUMBERED && !respell_numbers(dimension->name, condition->values, error))
        return FALSE;
    condition->patterns = pattern_set_new((const char *const *)condition->values);
    return TRUE;
}

Filter *filter_parse(const Arguments *arguments, GError **error)
{
    g_autoptr(Filter) filter = g_new(Filter, 1);
    *filter = (Filter){
        .period = ALL_TIME, .given = arguments_copy(arguments), .now = g_date_time_new_now_utc()};
    for (const Dimension *dimension = DIMENSIONS; dimension < DIMENSIONS + DIMENSION_COUNT;
         dimension++) {
        const char *const *given = argument_values(arguments, dimension->name);
        if (dimension->is_filter && *given && !add_condition(filter, dimension, given, error))
            return NULL;
    }
    if (!argument_time(arguments, "since", filter->now, &filter->period.since_us, error))
        return NULL;
    if (!argument_time(arguments, "until", filter->now, &filter->period.until_us, error))
        return NULL;
    return g_steal_pointer(&filter);
}

static gboolean has_param(Fields params, const char *name, GHashTable *values)
{
    for (gsize i = 0; i < params.count; i++) {
        if (g_ascii_strcasecmp(params.items[i]->name, name) != 0)
            continue;
        g_autofree char *text = field_format(params.items[i]);
        g_autofree char *folded = g_ascii_strdown(text, -1);
        if (g_hash_table_contains(values, folded))
            return TRUE;
    }
    return FALSE;
}

static gboolean has_params(Fields params, GHashTable *wanted)
{
    GHashTableIter iter;
    gpointer name, values;
    for (g_hash_table_iter_init(&iter, wanted); g_hash_table_iter_next(&iter, &name, &values);)
        if (!has_param(params, name, values))
            return FALSE;
    return TRUE;
}

static gboolean has_marks(Fields marks, const GPtrArray *wanted)
{
    for (guint i = 0; i < wanted->len; i++) {
        const WantedMark *mark = wanted->pdata[i];
        const char *value = field_string(fields_find(marks, mark->name));
        if (!value || !pattern_set_matches(mark->patterns, value))
            return FALSE;
    }
    return TRUE;
}

static gboolean meets(const Dimension *dimension, const Condition *condition,
                      const Observation *observation, ObservationPool *pool)
{
    if (condition->params)
        return has_params(observation->point->params, condition->params);
    if (condition->marks)
        return has_marks(dimension_fields(dimension, observation), condition->marks);
    return passes(condition, dimension_value(dimension, NULL, observation, pool));
}

gboolean filter_passes(const Filter *filter, const Observation *observation, ObservationPool *pool)
{
    for (int i = 0; i < DIMENSION_COUNT; i++) {
        const Condition *condition = filter->conditions[i];
        if (!condition || (DIMENSIONS[i].place == IN_METRIC && !observation->metric))
            continue;
        if (!meets(&DIMENSIONS[i], condition, observation, pool))
            return FALSE;
    }
    return period_has(filter->period, observation->time_us);
}

gboolean filter_passes_metric(const Filter *filter, const Metric *metric)
{
    return passes(filter->conditions[DIMENSION_metric], metric->name);
}
