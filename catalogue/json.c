#include "catalogue/json.h"

#include "catalogue/sweep.h"

static json_t *param_to_json(const Param *param)
{
    g_autofree char *range = param_describe_range(param);
    json_t *json = json_pack("{s:s, s:s, s:s, s:s, s:s}", "name", param->name, "type",
                             param->choices              ? "choice"
                             : param->unit == UNIT_BYTES ? "bytes"
                                                         : "count",
                             "range", range, "default", param->defaults, "purpose", param->purpose);
    for (const char *const *choice = param->choices; choice && *choice; choice++)
        json_array_append_new(json_member(json, "choices", json_array), json_string(*choice));
    if (!param->choices) {
        json_put(json, "min", json_integer(param->min));
        json_put(json, "max", json_integer(param->max));
    }
    return json;
}

static json_t *metric_to_json(const Metric *metric)
{
    return json_pack("{s:s, s:s, s:s, s:s}", "name", metric->name, "unit", metric->unit, "better",
                     better_name(metric->better), "purpose", metric->purpose);
}

static json_t *values_to_json(const Param *param, const char *sweep)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(gint64));
    if (!param || !sweep_parse(param, sweep, values, NULL))
        g_error("a descriptor's health names '%s', which its parameter does not take", sweep);
    json_t *json = json_array();
    for (guint i = 0; i < values->len; i++) {
        gint64 value = g_array_index(values, gint64, i);
        json_array_append_new(json, param->choices ? json_string(param->choices[value])
                                                   : json_integer(value));
    }
    return json;
}

static json_t *health_to_json(const Benchmark *benchmark, const HealthFigures *figures)
{
    json_t *params = json_object();
    g_autoptr(GString) where = g_string_new(NULL);
    for (const ParamValues *named = figures->where; named->param; named++) {
        json_put(params, named->param,
                 values_to_json(benchmark_param(benchmark, named->param), named->values));
        g_string_append_printf(where, "%s%s=%s", where->len ? " " : "", named->param,
                               named->values);
    }
    return json_pack("{s:s, s:s, s:s, s:o}", "metric", figures->metric, "of",
                     figures->of == OF_CARD ? "card" : "host-link", "where", where->str, "params",
                     params);
}

json_t *benchmark_to_json(const Benchmark *benchmark)
{
    json_t *json = json_pack(
        "{s:s, s:s, s:s, s:s, s:s, s:o, s:b, s:b, s:[], s:[], s:[]}", "name", benchmark->name,
        "version", benchmark->version, "kind", device_kind_name(benchmark->kind), "purpose",
        benchmark->purpose, "method", benchmark->method, "needs",
        benchmark->min_arch ? json_sprintf("sm_%d", benchmark->min_arch) : json_null(), "exclusive",
        benchmark->exclusive, "load", benchmark->is_load, "params", "metrics", "health");
    for (const Param *param = benchmark->params; param->name; param++)
        json_array_append_new(json_object_get(json, "params"), param_to_json(param));
    for (const Metric *metric = benchmark->metrics; metric->name; metric++)
        json_array_append_new(json_object_get(json, "metrics"), metric_to_json(metric));
    for (const HealthFigures *figures = benchmark->health; figures && figures->metric; figures++)
        json_array_append_new(json_object_get(json, "health"), health_to_json(benchmark, figures));
    return json;
}

json_t *catalogue_to_json(void)
{
    json_t *all = json_array();
    for (const Benchmark *const *benchmark = catalogue_benchmarks(); *benchmark; benchmark++)
        json_array_append_new(all, benchmark_to_json(*benchmark));
    return all;
}
