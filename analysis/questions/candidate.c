#include "analysis/questions/candidate.h"

#include "analysis/questions/common.h"
#include "base/message_json.h"

#include <math.h>

static const char *const STATES[] = {
    [CANDIDATE_SKIPPED] = "skipped",       [CANDIDATE_NEW] = "new",
    [CANDIDATE_PASSED] = "passed",         [CANDIDATE_INCONCLUSIVE] = "inconclusive",
    [CANDIDATE_SUSPECT] = "suspect",       [CANDIDATE_MISSING] = "missing",
    [CANDIDATE_REGRESSION] = "regression", [CANDIDATE_WRONG] = "wrong",
};

static void add_ratio(json_t *object, const CompareRow *ratio)
{
    static const Metric NO_METRIC = {0};
    static const CompareRow NO_RATIO = {.series.metric = &NO_METRIC,
                                        .value = NAN,
                                        .baseline_value = NAN,
                                        .ratio = NAN,
                                        .low = NAN,
                                        .high = NAN};
    const CompareRow *row = ratio ? ratio : &NO_RATIO;
    json_put_text(object, "metric", row->series.metric->name);
    json_put_text(object, "unit", row->series.metric->unit);
    json_put(object, "value", rounded_to_json(row->value));
    json_put(object, "baseline_value", rounded_to_json(row->baseline_value));
    json_put(object, "ratio", rounded_to_json(row->ratio));
    json_put(object, "low", rounded_to_json(row->low));
    json_put(object, "high", rounded_to_json(row->high));
    json_put(object, "verdict", ratio ? verdict_to_json(ratio->verdict) : json_null());
    json_put(object, "devices", count_to_json(row->devices));
    json_put(object, "runs", count_to_json(row->runs));
    json_put_text(object, "instructions", row->instructions);
    json_put(object, "flags", flags_to_json(row->flags));
}

static json_t *row_to_json(const CandidateRow *row)
{
    const Point *base = row->pair->points[BASE], *candidate = row->pair->points[CANDIDATE];
    json_t *object = json_object();
    json_put_text(object, "benchmark", pair_point(row->pair)->benchmark);
    json_put_text(object, "version", candidate ? candidate->version : NULL);
    json_put_text(object, "baseline_version", base ? base->version : NULL);
    json_put(object, "params", params_to_json(pair_point(row->pair)->params));
    json_put(object, "baseline_params", base ? params_to_json(base->params) : json_null());
    json_put_text(object, "model", row->pair->model);
    add_ratio(object, row->ratio);
    json_put_text(object, "gate", STATES[row->state]);
    const char *output = row->outputs_agree ? "agrees" : "unchecked";
    json_put_text(object, "output", row->state == CANDIDATE_WRONG ? "differs" : output);
    json_put_text(object, "resources", row->resources);
    json_put_text(object, "reason", row->reason);
    return object;
}

json_t *candidate_rows_to_json(const CandidateVerdict *verdict)
{
    json_t *rows = json_array();
    for (guint i = 0; i < verdict->rows->len; i++)
        json_array_append_new(rows, row_to_json(&g_array_index(verdict->rows, CandidateRow, i)));
    return rows;
}
