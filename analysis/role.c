#include "analysis/role.h"

#include "catalogue/sweep.h"
#include "catalogue/user_kernel.h"

gboolean is_users_kernel(const char *benchmark)
{
    return g_str_has_prefix(benchmark, KERNEL_OFFER ".");
}

gboolean is_derived(const char *benchmark)
{
    return g_str_has_prefix(benchmark, "report.");
}

gboolean is_built_in_load(const char *benchmark)
{
    const Benchmark *built_in = catalogue_get(benchmark);
    return built_in && built_in->is_load;
}

static gboolean has_one_of(const Benchmark *benchmark, Fields params, const ParamValues *named)
{
    const Param *param = benchmark_param(benchmark, named->param);
    const Pb__Field *own = fields_find(params, named->param);
    /* Under --by param:NAME, a series lacks that one. */
    if (!own)
        return FALSE;
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(gint64));
    sweep_parse(param, named->values, values, NULL);
    for (guint i = 0; i < values->len; i++) {
        gint64 value = g_array_index(values, gint64, i);
        if (param->choices ? g_strcmp0(field_string(own), param->choices[value]) == 0
                           : field_number(own) == (double)value)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_among(const Benchmark *benchmark, Series series, const HealthFigures *figures)
{
    if (!g_str_equal(figures->metric, series.metric->name))
        return FALSE;
    for (const ParamValues *named = figures->where; named->param; named++)
        if (!has_one_of(benchmark, series.point->params, named))
            return FALSE;
    return TRUE;
}

const HealthFigures *series_health(Series series)
{
    const Benchmark *benchmark = catalogue_get(series.point->benchmark);
    for (const HealthFigures *figures = benchmark ? benchmark->health : NULL;
         figures && figures->metric; figures++)
        if (is_among(benchmark, series, figures))
            return figures;
    return NULL;
}

static gboolean is_count(Series series)
{
    static const char *const UNITS[] = {"registers", "B", "bytes", "threads", "warps", "blocks",
                                        "count",     "W", "C",     "MHz",     NULL};
    return is_derived(series.point->benchmark) || g_strv_contains(UNITS, series.metric->unit) ||
           g_str_equal(series.metric->name, "occupancy");
}

SeriesRole series_role(Series series, const Filter *filter)
{
    const HealthFigures *health = series_health(series);
    if (health)
        return health->of == OF_HOST_LINK ? ROLE_HOST_LINK : ROLE_HEALTH;
    if (is_count(series))
        return filter && filter->conditions[DIMENSION_metric] ? ROLE_FOREIGN : ROLE_COUNT;
    return catalogue_get(series.point->benchmark) ? ROLE_SPEED : ROLE_FOREIGN;
}
