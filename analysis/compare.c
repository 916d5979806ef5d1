#include "analysis/compare.h"

#include "analysis/statistics.h"
#include "common/error.h"
#include "common/text.h"
#include "common/units.h"

#include <math.h>
#include <string.h>

/* A difference smaller than this is "same", however certain. */
static const double NEGLIGIBLE = 0.01;

static const char *const SERIES_KEYS[] = {"benchmark", "version", "params", "metric", "unit", NULL};

/* The independent observations of a group: its devices, or with one device, that one's runs. The
 * samples within a run share too much to count. */
typedef struct {
    GArray *units;
    gsize devices, runs;
    double value;
} Side;

static gboolean same_series(const json_t *a, const json_t *b)
{
    for (const char *const *key = SERIES_KEYS; *key; key++)
        if (!json_equal(json_object_get(a, *key), json_object_get(b, *key)))
            return FALSE;
    return TRUE;
}

/* An array with an object for each series, which holds each group's input rows. */
static json_t *split_into_series(const json_t *inputs)
{
    json_t *all = json_array(), *groups = NULL, *row;
    gsize i;
    json_array_foreach (inputs, i, row) {
        if (i == 0 || !same_series(row, json_array_get(inputs, i - 1))) {
            groups = json_object();
            json_array_append_new(all, groups);
        }
        json_array_append(json_member(groups, json_text_at(row, "group"), json_array), row);
    }
    return all;
}

static void append_runs(GArray *numbers, const json_t *device_row)
{
    const json_t *values = json_object_get(device_row, "values");
    for (gsize i = 0; i < json_array_size(values); i++) {
        double value = json_number_value(json_array_get(values, i));
        g_array_append_val(numbers, value);
    }
}

static const double *numbers_of(const GArray *array)
{
    return &g_array_index(array, double, 0);
}

static Side side_of(const json_t *device_rows)
{
    Side side = {g_array_new(FALSE, FALSE, sizeof(double)), json_array_size(device_rows), 0, 0};
    for (gsize i = 0; i < side.devices; i++) {
        g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(double));
        append_runs(runs, json_array_get(device_rows, i));
        side.runs += runs->len;
        double median = median_of(numbers_of(runs), runs->len);
        if (side.devices == 1)
            g_array_append_vals(side.units, runs->data, runs->len);
        else
            g_array_append_val(side.units, median);
    }
    if (side.devices > 0)
        side.value = median_of(numbers_of(side.units), side.units->len);
    return side;
}

static gboolean supports_interval(const Side *side)
{
    for (guint i = 0; i < side->units->len; i++)
        if (numbers_of(side->units)[i] <= 0)
            return FALSE;
    return side->units->len >= 2;
}

static const char *verdict_of(Interval ratio, const char *better)
{
    if (ratio.low >= 1 - NEGLIGIBLE && ratio.high <= 1 + NEGLIGIBLE)
        return "same";
    if ((ratio.low <= 1 && ratio.high >= 1) || fabs(ratio.value - 1) <= NEGLIGIBLE)
        return "inconclusive";
    if (g_str_equal(better, "neither"))
        return "different";
    return (ratio.value > 1) == g_str_equal(better, "higher") ? "better" : "worse";
}

static json_t *rounded(double value)
{
    return isfinite(value) ? json_real(figure_round(value)) : json_null();
}

static json_t *merged_flags(const json_t *device_rows)
{
    g_autoptr(json_t) seen = json_object();
    json_t *flags = json_array(), *row, *flag;
    gsize i, j;
    json_array_foreach (device_rows, i, row) {
        json_array_foreach (json_object_get(row, "flags"), j, flag) {
            if (!json_object_get(seen, json_string_value(flag)))
                json_array_append(flags, flag);
            json_object_set(seen, json_string_value(flag), flag);
        }
    }
    return flags;
}

static json_t *compare_side(const json_t *device_rows, const json_t *baseline_rows)
{
    const json_t *first = json_array_get(device_rows, 0);
    Side side = side_of(device_rows), baseline = side_of(baseline_rows);
    Interval ratio = {baseline.devices ? side.value / baseline.value : NAN, NAN, NAN};
    const char *verdict = baseline.devices ? "inconclusive" : "unmatched";
    if (device_rows == baseline_rows) {
        verdict = "baseline";
    } else if (supports_interval(&side) && supports_interval(&baseline)) {
        Interval of_means = ratio_interval(numbers_of(side.units), side.units->len,
                                           numbers_of(baseline.units), baseline.units->len);
        /* The ratio shown is that of the medians, so the interval has to hold it too. */
        ratio.low = MIN(of_means.low, ratio.value);
        ratio.high = MAX(of_means.high, ratio.value);
        verdict = verdict_of(ratio, json_text_at(first, "better"));
    }

    json_t *row = json_object();
    json_copy_members(row, first, SERIES_KEYS);
    json_object_update_new(
        row, json_pack("{s:s, s:o, s:o, s:o, s:o, s:s, s:I, s:I, s:o}", "group",
                       json_text_at(first, "group"), "value", rounded(side.value), "ratio",
                       rounded(ratio.value), "low", rounded(ratio.low), "high", rounded(ratio.high),
                       "verdict", verdict, "devices", (json_int_t)side.devices, "runs",
                       (json_int_t)side.runs, "flags", merged_flags(device_rows)));
    g_array_unref(side.units);
    g_array_unref(baseline.units);
    return row;
}

/* For each group, the number of series that it shares with another. */
static json_t *count_shared_series(const json_t *all_series)
{
    json_t *counts = json_object(), *groups, *rows;
    const char *group;
    gsize i;
    json_array_foreach (all_series, i, groups)
        json_object_foreach (groups, group, rows)
            json_object_set_new(
                counts, group,
                json_integer(json_integer_at(counts, group) + (json_object_size(groups) > 1)));
    return counts;
}

static const char *default_baseline(json_t *counts)
{
    const char *best = NULL, *group;
    json_t *count;
    json_object_foreach (counts, group, count) {
        gint64 lead = best ? json_integer_value(count) - json_integer_at(counts, best) : 1;
        if (lead > 0 || (lead == 0 && strcmp(group, best) < 0))
            best = group;
    }
    return best;
}

static const char *named_baseline(json_t *counts, const char *pattern, GError **error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    const char *found = NULL, *group;
    gsize matches = 0;
    json_t *count;
    json_object_foreach (counts, group, count) {
        g_string_append_printf(all, "%s'%s'", all->len ? ", " : "", group);
        if (text_matches(pattern, group)) {
            found = group;
            matches++;
        }
    }
    if (matches != 1)
        fail(error, ERROR_INPUT,
             "the baseline '%.80s' should match one of %.2000s, and matches %zu", pattern, all->str,
             matches);
    return matches == 1 ? found : NULL;
}

json_t *compare_groups(const json_t *inputs, const char *baseline, GError **error)
{
    if (json_array_size(inputs) == 0)
        return json_array();
    g_autoptr(json_t) all_series = split_into_series(inputs);
    g_autoptr(json_t) counts = count_shared_series(all_series);
    const char *chosen =
        baseline ? named_baseline(counts, baseline, error) : default_baseline(counts);
    if (!chosen)
        return NULL;

    json_t *rows = json_array(), *groups, *device_rows;
    const char *group;
    gsize i;
    json_array_foreach (all_series, i, groups) {
        const json_t *baseline_rows = json_object_get(groups, chosen);
        if (baseline_rows)
            json_array_append_new(rows, compare_side(baseline_rows, baseline_rows));
        json_object_foreach (groups, group, device_rows)
            if (device_rows != baseline_rows)
                json_array_append_new(rows, compare_side(device_rows, baseline_rows));
    }
    return rows;
}
