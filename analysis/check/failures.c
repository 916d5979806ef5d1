#include "analysis/check/failures.h"

#include "analysis/role.h"

static gboolean has_health_figure(const Benchmark *built_in, const Point *point)
{
    for (const Metric *metric = built_in->metrics; metric->name; metric++)
        if (series_health((Series){point, metric}))
            return TRUE;
    return FALSE;
}

gboolean judge_failure(const Observation *result, GArray *reasons)
{
    const char *benchmark = result->point->benchmark;
    if (result->status != FAILED || !result->reason || !catalogue_get(benchmark) ||
        !g_regex_match_simple("wrong output|_UNCORRECTABLE", result->reason, 0, 0))
        return FALSE;
    reasons_add(reasons, (Reason){CARD_FAIL, CAUSE_MEMORY, ACTION_RETURN}, "%s failed: %s",
                benchmark, result->reason);
    return TRUE;
}

/* It only warns, since DCGM also fails a card for its host's settings. `dcgm.diag` is no test that
 * could pass again, but says that the diagnostic broke off. */
static void judge_dcgm(const Observation *gap, gboolean is_recent, GArray *reasons)
{
    const char *test = gap->point->benchmark;
    if (gap->status == FAILED && (is_recent || !g_str_equal(test, "dcgm.diag")))
        reasons_add(reasons, (Reason){CARD_WARN, CAUSE_FAILURE, ACTION_RETEST}, "%s failed: %s",
                    test, gap->reason);
}

void judge_gap(const Observation *gap, gboolean is_recent, GArray *reasons)
{
    const Benchmark *built_in = catalogue_get(gap->point->benchmark);
    if (g_str_has_prefix(gap->point->benchmark, "dcgm."))
        judge_dcgm(gap, is_recent, reasons);
    if (!built_in || judge_failure(gap, reasons))
        return;
    /* Loads are seldom run again, and the card's health is known without them. */
    if (built_in->is_load ? !is_recent : !has_health_figure(built_in, gap->point))
        return;
    if (gap->status == MEASURED)
        reasons_add(reasons, BUSY, OCCUPIED);
    else
        reasons_add(reasons, (Reason){CARD_UNKNOWN, CAUSE_FAILURE, ACTION_RETEST}, "%s %s: %s",
                    built_in->name, gap->status == FAILED ? "failed" : "no longer runs",
                    gap->reason);
}
