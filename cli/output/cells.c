#include "cli/output/cells.h"

#include "base/text_set.h"
#include "catalogue/benchmark.h"

#include <math.h>

static GPtrArray *sorted_keys(json_t *object)
{
    GPtrArray *keys = g_ptr_array_new();
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        g_ptr_array_add(keys, (gpointer)key);
    sort_texts(keys);
    return keys;
}

char *cell_plain(const json_t *value)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_number(value) || json_is_boolean(value))
        return json_to_text(value);

    GString *text = g_string_new(NULL);
    g_autoptr(GPtrArray) keys = sorted_keys((json_t *)value);
    for (gsize i = 0; i < MAX(keys->len, json_array_size(value)); i++) {
        const char *key = keys->len ? keys->pdata[i] : NULL;
        g_autofree char *item =
            cell_plain(key ? json_object_get(value, key) : json_array_get(value, i));
        g_string_append_printf(text, "%s%s%s%s", i ? " " : "", key ? key : "", key ? "=" : "",
                               item);
    }
    return g_string_free(text, FALSE);
}

char *cell_figure(double value)
{
    gboolean is_count = value == round(value) && fabs(value) < 1e15;
    return is_count ? g_strdup_printf("%.0f", value) : figure_format(value);
}

char *cell_change(double ratio)
{
    g_autofree char *percent = fixed_format(100 * fabs(ratio - 1), 1);
    return g_strconcat(ratio < 1 && !g_str_equal(percent, "0.0") ? "-" : "+", percent, "%", NULL);
}

char *cell_bytes(double value)
{
    double grain = value < 64 * KiB ? 1 : 256;
    return fabs(value) < 1024.0 * GiB
               ? quantity_format(llround(round(value / grain) * grain), UNIT_BYTES)
               : cell_figure(value);
}

char *cell_param(const char *benchmark, const char *name, const json_t *value)
{
    const Benchmark *known = catalogue_find(benchmark, NULL);
    const Param *param = known ? benchmark_param(known, name) : NULL;
    return param && json_is_integer(value) ? quantity_format(json_integer_value(value), param->unit)
                                           : cell_plain(value);
}

GPtrArray *cell_param_names(const char *benchmark, json_t *params)
{
    const Benchmark *known = catalogue_find(benchmark, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const Param *param = known ? known->params : NULL; param && param->name; param++)
        if (json_object_get(params, param->name))
            g_ptr_array_add(names, (gpointer)param->name);
    g_autoptr(GPtrArray) keys = sorted_keys(params);
    for (guint i = 0; i < keys->len; i++)
        if (!known || !benchmark_param(known, keys->pdata[i]))
            g_ptr_array_add(names, keys->pdata[i]);
    return names;
}

char *cell_params(const char *benchmark, json_t *params)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GPtrArray) names = cell_param_names(benchmark, params);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *value = cell_param(benchmark, name, json_object_get(params, name));
        g_string_append_printf(text, "%s%s=%s", i ? " " : "", name, value);
    }
    return g_string_free(text, FALSE);
}

char *cell_device(const char *uuid)
{
    return g_utf8_substring(uuid, 0, MIN(12, g_utf8_strlen(uuid, -1)));
}

char *cell_device_state(const json_t *device)
{
    return g_strjoin(", ", json_text_at(device, "state"), json_text_at(device, "underlying_state"),
                     NULL);
}

char *cell_time(const char *iso_time)
{
    g_autoptr(GDateTime) time = iso_time ? g_date_time_new_from_iso8601(iso_time, NULL) : NULL;
    g_autoptr(GDateTime) local = time ? g_date_time_to_local(time) : NULL;
    return local ? g_date_time_format(local, "%F %T") : g_strdup("");
}
