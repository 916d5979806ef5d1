#include "coordinator/api/arguments.h"

#include "common/error.h"
#include "common/sweep.h"
#include "common/targets.h"
#include "common/text.h"
#include "coordinator/api/nearest.h"

enum { DEFAULT_PAGE_ROWS = 1000, MAX_PAGE_ROWS = 10000 };

const char *argument_text(const Call *call, const char *name)
{
    const json_t *values = json_object_get(call->arguments, name);
    return json_string_value(json_array_get(values, json_array_size(values) - 1));
}

gboolean argument_flag(const Call *call, const char *name, gboolean *value, GError **error)
{
    static const char *const SPELLINGS[] = {"false", "true", "0", "1", NULL};
    const char *text = argument_text(call, name);
    int index = text ? text_lookup("value", text, SPELLINGS, error) : 0;
    *value = index % 2 == 1;
    return index >= 0 || fail_in(error, "%s", name);
}

gboolean parse_integer(const char *name, const char *text, gint64 min, gint64 max, gint64 *value,
                       GError **error)
{
    return g_ascii_string_to_signed(text, 10, min, max, value, NULL) ||
           fail(error, ERROR_INPUT,
                "%s: '%.80s' should be a whole number from %" G_GINT64_FORMAT
                " to %" G_GINT64_FORMAT,
                name, text, min, max);
}

gboolean argument_count(const Call *call, const char *name, gint64 *value, GError **error)
{
    const char *text = argument_text(call, name);
    return !text || parse_integer(name, text, 1, G_MAXINT32, value, error);
}

/* A bare 3 or 0.03 could mean either, so the sign is required. */
gboolean argument_share(const Call *call, const char *name, double *value, GError **error)
{
    const char *text = argument_text(call, name);
    if (!text)
        return TRUE;
    char *suffix;
    *value = g_ascii_strtod(text, &suffix) / 100;
    return (suffix != text && g_str_equal(suffix, "%") && *value >= 0 && *value < 1) ||
           fail(error, ERROR_INPUT, "%s: '%.80s' should be a percentage below 100%%, such as 3%%",
                name, text);
}

static gboolean read_jobs(json_t *filter, const json_t *texts, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (gsize i = 0; i < json_array_size(texts); i++) {
        gint64 id;
        if (!parse_integer("job", json_string_value(json_array_get(texts, i)), 1, G_MAXINT64, &id,
                           error))
            return FALSE;
        g_string_append_printf(ids, "%s%" G_GINT64_FORMAT, i ? "," : "", id);
    }
    json_object_set_new(filter, "job", json_sprintf("{%s}", ids->str));
    return TRUE;
}

/* The text as a whole, and each part of it between commas. */
static void add_plain_values(json_t *values, const char *text)
{
    g_autofree char *folded = g_ascii_strdown(text, -1);
    g_auto(GStrv) parts = g_strsplit(folded, ",", -1);
    json_array_append_new(values, json_string(folded));
    for (GStrv part = parts; *part; part++)
        json_array_append_new(values, json_string(g_strstrip(*part)));
}

/* Stored figures may be of any benchmark, so the text is taken as it stands, and also as every
 * parameter of that name in the catalogue would read it. If none can, it is a slip, unless the
 * filter is for other benchmarks than those. */
static gboolean read_param(json_t *filter, const char *pair, GError **error)
{
    json_t *wanted = json_member(filter, "param", json_object);
    const char *sweep;
    g_autofree char *name = text_split_pair(pair, &sweep, error);
    if (!name)
        return FALSE;
    g_autofree char *folded_name = g_ascii_strdown(name, -1);
    g_autoptr(GError) refusal = NULL;
    gboolean understood = FALSE;
    for (const Benchmark *const *benchmark = CATALOGUE; *benchmark; benchmark++) {
        const Param *param = benchmark_param(*benchmark, folded_name);
        g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(gint64));
        gboolean may_refuse =
            !refusal && patterns_match(json_object_get(filter, "benchmark"), (*benchmark)->name);
        if (!param || !sweep_parse(param, sweep, values, may_refuse ? &refusal : NULL))
            continue;
        understood = TRUE;
        for (guint i = 0; i < values->len; i++) {
            gint64 value = g_array_index(values, gint64, i);
            json_array_append_new(json_member(wanted, folded_name, json_array),
                                  param->choices ? json_string(param->choices[value])
                                                 : json_sprintf("%" G_GINT64_FORMAT, value));
        }
    }
    if (!understood && refusal)
        return fail(error, ERROR_INPUT, "%s", refusal->message);
    add_plain_values(json_member(wanted, understood ? folded_name : name, json_array), sweep);
    return TRUE;
}

static gboolean read_time(json_t *filter, const char *name, const char *text, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autoptr(GDateTime) time = text ? time_parse(text, now, error) : NULL;
    g_autofree char *iso = time ? g_date_time_format_iso8601(time) : NULL;
    if (iso)
        json_object_set_new(filter, name, json_string(iso));
    return !text || time || fail_in(error, "%s", name);
}

char *argument_filter(const Call *call, GError **error)
{
    static const char *const PATTERNS[] = {"benchmark", "metric", "model",  "arch",
                                           "host",      "device", "driver", NULL};
    g_autoptr(json_t) filter = json_object();
    json_copy_members(filter, call->arguments, PATTERNS);
    const json_t *params = json_object_get(call->arguments, "param");
    for (gsize i = 0; i < json_array_size(params); i++) {
        if (!read_param(filter, json_string_value(json_array_get(params, i)), error)) {
            fail_in(error, "param");
            return NULL;
        }
    }
    const json_t *jobs = json_object_get(call->arguments, "job");
    gboolean ok = (!jobs || read_jobs(filter, jobs, error)) &&
                  read_time(filter, "since", argument_text(call, "since"), error) &&
                  read_time(filter, "until", argument_text(call, "until"), error);
    return ok ? json_to_text(filter) : NULL;
}

char *filter_with(const char *filter, const char *key, json_t *value)
{
    g_autoptr(json_t) object = json_loads(filter, 0, NULL);
    json_object_set(object, key, value);
    return json_to_text(object);
}

static const char *const FILTER_NAMES[] = {"job",  "benchmark", "metric", "param", "model", "arch",
                                           "host", "device",    "driver", "since", "until", NULL};

/* Whether any figure matches those of the call's filters that are in `names`; negative on error. */
static int any_figure(const Call *call, const char *const *names, GError **error)
{
    g_autoptr(json_t) arguments = json_object();
    json_copy_members(arguments, call->arguments, names);
    /* The benchmark decides how a parameter's value is read, so alone it may be refused. */
    g_autofree char *filter = argument_filter(&(Call){.arguments = arguments}, NULL);
    if (!filter)
        return TRUE;
    g_autoptr(json_t) row = db_row(call->db, "any_figure", DB_ARGS(filter), error);
    return row ? json_is_true(json_object_get(row, "found")) : -1;
}

static void append_filter(GString *text, const Call *call, const char *name)
{
    const json_t *value;
    gsize i;
    g_string_append(text, name);
    json_array_foreach (json_object_get(call->arguments, name), i, value)
        g_string_append_printf(text, "%s '%s'", i ? "," : "", json_string_value(value));
}

static char *blame_filter(const Call *call, const char *name, GError **error)
{
    g_autoptr(json_t) known = db_rows(call->db, "known_values", DB_ARGS(name), error);
    if (!known)
        return NULL;
    GString *text = g_string_new("no figure matches ");
    append_filter(text, call, name);
    const char *nearest = nearest_value(known, json_object_get(call->arguments, name));
    if (nearest)
        g_string_append_printf(text, "; the nearest known is '%s'", nearest);
    return g_string_free(text, FALSE);
}

/* The first filter that matches nothing by itself, or else the first that leaves nothing of what
 * those before it match. */
static char *find_cause(const Call *call, GError **error)
{
    const char *given[G_N_ELEMENTS(FILTER_NAMES)] = {0};
    g_autoptr(GString) together = g_string_new("no figure matches all of ");
    int count = 0, left = any_figure(call, given, error);
    if (left <= 0)
        return left < 0 ? NULL : g_strdup("the farm has no figures yet");
    for (const char *const *name = FILTER_NAMES; *name; name++) {
        if (!argument_text(call, *name))
            continue;
        int alone = any_figure(call, (const char *[]){*name, NULL}, error);
        if (alone <= 0)
            return alone < 0 ? NULL : blame_filter(call, *name, error);
        if (!left)
            continue;
        g_string_append(together, count ? " and " : "");
        append_filter(together, call, *name);
        given[count++] = *name;
        if ((left = any_figure(call, given, error)) < 0)
            return NULL;
    }
    return g_strconcat(together->str, ", though each matches some", NULL);
}

gboolean explain_no_match(const Call *call, json_t *reply, GError **error)
{
    int found = any_figure(call, FILTER_NAMES, error);
    g_autofree char *cause = found == 0 ? find_cause(call, error) : NULL;
    if (cause)
        json_object_set_new(reply, "no_match", json_string(cause));
    return found > 0 || cause;
}

json_t *query_page(const Call *call, const char *query, const char *filter, GError **error)
{
    const char *after = argument_text(call, "after"), *limit_text = argument_text(call, "limit");
    gint64 limit = DEFAULT_PAGE_ROWS;
    if ((after && !parse_integer("after", after, 0, G_MAXINT64, NULL, error)) ||
        (limit_text && !parse_integer("limit", limit_text, 1, MAX_PAGE_ROWS, &limit, error)))
        return NULL;
    /* One row more tells whether there is a next page. */
    const char *wanted = DB_INTEGER(limit + 1);
    json_t *rows = db_rows(call->db, query,
                           filter ? DB_ARGS(filter, after, wanted) : DB_ARGS(after, wanted), error);
    if (!rows)
        return NULL;
    gboolean more = json_array_remove(rows, limit) == 0;
    return json_pack("{s:o, s:O?}", "rows", rows, "next",
                     more ? json_object_get(json_array_get(rows, limit - 1), "id") : NULL);
}
