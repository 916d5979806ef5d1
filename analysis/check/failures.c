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

void judge_gap(const Observation *gap, gboolean is_recent, GArray *reasons)
{
    const Benchmark *built_in = catalogue_get(gap->point->benchmark);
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
