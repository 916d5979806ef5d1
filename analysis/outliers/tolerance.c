#include "analysis/outliers/tolerance.h"

#include "analysis/baseline/scatter.h"
#include "base/text.h"

#include <math.h>

/* Healthy H200s of two part numbers are 4% apart, and healthy host links 23%. */
static const double MIN_SIZES[] = {
    [ROLE_HEALTH] = 0.05, [ROLE_HOST_LINK] = 0.25, [ROLE_FOREIGN] = 0.03,
    [ROLE_SPEED] = 0.05,  [ROLE_COUNT] = 0,
};
/* One lost NVLink of 18 costs 5.6%. */
static const double MIN_LINK_SIZE = 0.04;
/* Half the lanes, or a generation less, cost half the rate. */
static const double MIN_SIZE_BETWEEN_HOSTS = 1.0 / 3;

/* A speed that is no health figure has heavy tails, and may jump by 10% on a healthy card. One
 * that scatters by more than STEADY_SCATTER can do anything. */
static const double SPEED_TAILS = 1.5, SPEED_JUMP = 0.15, STEADY_SCATTER = 0.04;

/* Other tools' figures of the link between a card and its host. */
static gboolean is_foreign_host_link(Series series)
{
    static const char *const PATTERNS[][2] = {
        {"nvbandwidth.*host*", "*"},          {"dcgm.pcie", "*"},
        {"superbench.mem-bw*", "h2d*"},       {"superbench.mem-bw*", "d2h*"},
        {"superbench.gpu-copy-bw*", "*cpu*"}, {"superbench.nvbandwidth*", "*host*"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(PATTERNS); i++)
        if (text_matches(PATTERNS[i][0], series.point->benchmark) &&
            text_matches(PATTERNS[i][1], series.metric->name))
            return TRUE;
    return FALSE;
}

static gboolean follows_host(Series series)
{
    const Benchmark *built_in = catalogue_get(series.point->benchmark);
    if (!built_in)
        return is_foreign_host_link(series);
    for (const HealthFigures *figures = built_in->health; figures && figures->metric; figures++)
        if (figures->of == OF_HOST_LINK)
            return TRUE;
    return FALSE;
}

static double usual_value(const Baseline *baseline, Series series, const char *model)
{
    for (; baseline; baseline = baseline->behind) {
        gsize count;
        const ModelLine *lines = baseline_lines(baseline, series, &count);
        for (gsize i = 0; i < count; i++)
            if (lines[i].line->has_value && model_line_fits(&lines[i], series, model))
                return lines[i].line->value;
    }
    return 0;
}

Tolerance tolerance_of(Series series, const char *model, const OutliersOptions *options)
{
    SeriesRole role = series_role(series, options->filter);
    Scatter scatter = options->scatter && role != ROLE_COUNT
                          ? baseline_scatter(options->scatter, series, model)
                          : (Scatter){0};
    Tolerance tolerance = {role, hypot(scatter.runs, scatter.cards), MIN_SIZES[role],
                           .follows_host = follows_host(series)};
    if (role == ROLE_HEALTH)
        tolerance.usual = usual_value(options->scatter, series, model);
    if (role == ROLE_SPEED) {
        gboolean is_steady = tolerance.known > 0 && tolerance.known <= STEADY_SCATTER;
        tolerance.lone_size = is_steady && !tolerance.follows_host ? SPEED_JUMP : INFINITY;
        tolerance.known *= SPEED_TAILS;
    }
    if (role == ROLE_SPEED && tolerance.follows_host)
        tolerance.min_size = MIN_SIZES[ROLE_HOST_LINK];
    if (options->min_size >= 0)
        tolerance.min_size = options->min_size;
    return tolerance;
}

Tolerance tolerance_of_links(Series series, const char *model, const OutliersOptions *options)
{
    Tolerance tolerance = tolerance_of(series, model, options);
    return (Tolerance){tolerance.role,
                       .min_size = options->min_size >= 0 ? options->min_size : MIN_LINK_SIZE};
}

Tolerance tolerance_between_hosts(Tolerance within_host)
{
    within_host.min_size = MAX(within_host.min_size, MIN_SIZE_BETWEEN_HOSTS);
    return within_host;
}
