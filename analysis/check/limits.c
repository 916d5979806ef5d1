#include "analysis/check/limits.h"

#include "analysis/provenance.h"
#include "analysis/series_name.h"
#include "analysis/verdict.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

/* Shares of what the hardware allows. Healthy cards read at 95% of the pin rate with HBM, and at
 * less where ECC takes its share of GDDR. Healthy links carry 68 to 88% of their raw rate, so one
 * that has lost a generation or half its lanes carries 44% at most. */
static const double PINS_FAIL = 0.7, PCIE_WARN = 0.6, PCIE_FAIL = 0.5;
/* A card whose clock is this far below the usual is slow, though no figure in cycles shows it. */
static const double LOW_CLOCK = 0.9;

static const Limits NONE = {NO_LIMITS, NAN, NAN, NAN};

const Pb__BaselineModel *baseline_model(const Baseline **baseline, const char *model)
{
    for (; *baseline; *baseline = (*baseline)->behind) {
        const Pb__Baseline *content = (*baseline)->content;
        for (gsize i = 0; i < content->n_models; i++)
            if (content->models[i]->n_figures > 0 && text_matches(content->models[i]->model, model))
                return content->models[i];
    }
    return NULL;
}

static double stricter(double a, double b, const Metric *metric)
{
    return metric->better == HIGHER ? fmax(a, b) : fmin(a, b);
}

static Limits limits_of_baseline(const Baseline *baseline, const Observation *figure,
                                 gint64 library)
{
    Series series = observation_series(figure);
    Limits limits = NONE;
    gsize count;
    const ModelLine *lines = baseline_lines(baseline, series, &count);
    for (gsize i = 0; i < count; i++) {
        const Pb__BaselineLine *line = lines[i].line;
        if ((!line->has_warn && !line->has_fail) ||
            (line->has_library && line->library != library) ||
            !model_line_fits(&lines[i], series, figure->run->model))
            continue;
        limits = (Limits){LIMITS_OF_BASELINE, line->has_value ? line->value : limits.expected,
                          stricter(limits.warn, line->has_warn ? line->warn : NAN, series.metric),
                          stricter(limits.fail, line->has_fail ? line->fail : NAN, series.metric)};
    }
    if (limits.source == NO_LIMITS && baseline->behind)
        return limits_of_baseline(baseline->behind, figure, library);
    return limits;
}

static double property(const Observation *figure, const char *name)
{
    return field_number(fields_find(figure->run->properties, name));
}

typedef struct {
    double generation, lanes;
} PcieLink;

static PcieLink link_under_load(const Observation *figure)
{
    return (PcieLink){property(figure, "pcie_generation"), property(figure, "pcie_lanes")};
}

static PcieLink link_at_best(const Observation *figure)
{
    PcieLink now = link_under_load(figure);
    return (PcieLink){fmax(now.generation, property(figure, "pcie_max_generation")),
                      fmax(now.lanes, property(figure, "pcie_max_lanes"))};
}

/* In GB/s one way, after the line code. */
static double raw_rate(PcieLink link)
{
    static const double OF_A_LANE[] = {0.25, 0.5, 0.985, 1.969, 3.938, 7.563};
    gboolean is_known = link.generation >= 1 && link.generation <= (int)G_N_ELEMENTS(OF_A_LANE);
    return is_known ? OF_A_LANE[(int)link.generation - 1] * link.lanes : NAN;
}

static Limits limits_of_hardware(const Observation *figure, SeriesRole role)
{
    if (role == ROLE_HOST_LINK) {
        double pcie = raw_rate(link_at_best(figure));
        return pcie > 0 ? (Limits){LIMITS_OF_PCIE, pcie, PCIE_WARN * pcie, PCIE_FAIL * pcie} : NONE;
    }
    const char *operation = field_string(fields_find(figure->point->params, "operation"));
    if (role != ROLE_HEALTH || g_strcmp0(operation, "read") != 0)
        return NONE;
    double pins = property(figure, "pin_rate_gbps");
    const char *mig = field_string(fields_find(figure->run->properties, "mig"));
    if (pins > 0 && g_strcmp0(mig, "on") != 0)
        return (Limits){LIMITS_OF_PINS, pins, NAN, PINS_FAIL * pins};
    return NONE;
}

CardStatus limits_status(Limits limits, const Observation *figure)
{
    double side = worse_side(figure->metric);
    if (side * figure->value > side * limits.fail)
        return CARD_FAIL;
    return side * figure->value > side * limits.warn ? CARD_WARN : CARD_PASS;
}

gboolean series_may_have_limits(const Baseline *baseline, Series series)
{
    for (; baseline; baseline = baseline->behind) {
        gsize count;
        const ModelLine *lines = baseline_lines(baseline, series, &count);
        for (gsize i = 0; i < count; i++)
            if (line_fits(lines[i].line, series))
                return TRUE;
    }
    return series_health(series) != NULL;
}

Limits limits_for(const Baseline *baseline, const Observation *figure, SeriesRole role,
                  gint64 library)
{
    if (figure->metric->better == NEITHER)
        return NONE;
    Limits learnt = limits_of_baseline(baseline, figure, library);
    Limits physical = limits_of_hardware(figure, role);
    /* Even a baseline that was learnt from slow cards does not excuse these. */
    if (learnt.source == NO_LIMITS ||
        limits_status(physical, figure) > limits_status(learnt, figure))
        return physical;
    return learnt;
}

static char *describe_shortfall(const Observation *figure, Limits limits, CardStatus status)
{
    double passed = status == CARD_FAIL ? limits.fail : limits.warn;
    double share = figure->value / limits.expected;
    g_autofree char *value = figure_format(figure->value);
    g_autofree char *other = figure_format(isfinite(share) ? limits.expected : passed);
    const char *unit = figure->metric->unit;
    PcieLink best = link_at_best(figure);
    if (limits.source == LIMITS_OF_PCIE)
        return g_strdup_printf("%s %s, %.0f%% of what PCIe %g x%g carries", value, unit,
                               100 * share, best.generation, best.lanes);
    if (limits.source == LIMITS_OF_PINS)
        return g_strdup_printf("%s %s, %.0f%% of the pin rate", value, unit, 100 * share);
    if (!isfinite(share))
        return g_strdup_printf("%s %s, past the limit of %s", value, unit, other);
    return g_strdup_printf("%s %s, %.1f%% %s the usual %s", value, unit, 100 * fabs(share - 1),
                           share < 1 ? "below" : "above", other);
}

static gboolean is_of_host_link(const Observation *figure)
{
    return series_role(observation_series(figure), NULL) == ROLE_HOST_LINK;
}

static gboolean has_trained_down(const Observation *figure)
{
    return raw_rate(link_under_load(figure)) < raw_rate(link_at_best(figure));
}

Limits limits_on_shared_host(Limits limits, const Observation *figure)
{
    if (is_of_host_link(figure) && !has_trained_down(figure)) {
        limits.warn = stricter(limits.warn, limits.fail, figure->metric);
        limits.fail = NAN;
    }
    return limits;
}

static char *likely_cause(const Observation *figure, Fields usual)
{
    PcieLink now = link_under_load(figure);
    if (is_of_host_link(figure))
        return has_trained_down(figure)
                   ? g_strdup_printf("the link runs at PCIe %g x%g", now.generation, now.lanes)
                   : NULL;
    Provenance own = provenance_of(figure);
    return provenance_unlike_usual(
        &own, usual, is_built_in_load(figure->point->benchmark) ? "sm_clock_mhz" : NULL);
}

static Reason judge_throttling(const char *throttling)
{
    /* Small cards meet their power cap in any test of bandwidth. */
    if (g_strcmp0(throttling, "power-cap") == 0)
        return (Reason){CARD_WARN, CAUSE_POWER, ACTION_WATCH};
    if (throttling && strstr(throttling, "power-brake"))
        return (Reason){CARD_FAIL, CAUSE_POWER, ACTION_POWER};
    return (Reason){CARD_FAIL, CAUSE_HEAT, ACTION_COOLING};
}

static void judge_clock(const Observation *figure, Fields usual, GArray *reasons)
{
    const char *throttling = figure->telemetry.throttle_reasons;
    double clock = figure->telemetry.sm_clock_mhz;
    double usual_clock = field_number(fields_find(usual, "sm_clock_mhz"));
    if (figure->flags & FLAG_THROTTLED)
        reasons_add(reasons, judge_throttling(throttling), "throttled%s%s", throttling ? ": " : "",
                    throttling ? throttling : "");
    else if (clock < LOW_CLOCK * usual_clock && !is_built_in_load(figure->point->benchmark) &&
             series_role(observation_series(figure), NULL) == ROLE_HEALTH)
        reasons_add(reasons, (Reason){CARD_WARN, CAUSE_SLOW, ACTION_RESET},
                    "the SM clock is about %.0f MHz, and usually %.0f", round(clock / 10) * 10,
                    usual_clock);
}

void judge_figure(const Observation *figure, Limits limits, Fields usual, GArray *reasons)
{
    judge_clock(figure, usual, reasons);
    CardStatus status = limits_status(limits, figure);
    if (status == CARD_PASS)
        return;
    g_autofree char *name = series_name(observation_series(figure));
    g_autofree char *shortfall = describe_shortfall(figure, limits, status);
    g_autofree char *cause = likely_cause(figure, usual);
    Reason reason = {status, CAUSE_SLOW, status == CARD_FAIL ? ACTION_RESET : ACTION_WATCH,
                     fmax(fabs(figure->value / limits.expected - 1), 0)};
    if (is_of_host_link(figure)) {
        reason.cause = CAUSE_PCIE;
        reason.action = has_trained_down(figure) ? ACTION_RESEAT : ACTION_RETEST;
    }
    reasons_add(reasons, reason, "%s: %s%s%s", name, shortfall, cause ? "; likely cause: " : "",
                cause ? cause : "");
}
