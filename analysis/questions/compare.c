#include "analysis/compare/compare.h"
#include "analysis/questions/common.h"
#include "analysis/series_name.h"

const Option COMPARE_OPTIONS[] = {
    {"by", "GROUPING", GROUPING_HELP, FORWARDED, .schema = "Grouping"},
    {"baseline", "PATTERN", "The group that ratios are over, or several hosts", FORWARDED},
    {"baseline-since", "TIME", "Where the baseline's period starts", FORWARDED, .schema = "Moment"},
    {"baseline-until", "TIME", "Where it ends; by default, at --since", FORWARDED,
     .schema = "Moment"},
    {"runs", "COUNT", "Use this many of each device's latest runs", FORWARDED},
    {"fail-on-regression", "PERCENT",
     "Exit 3 if anything is this much worse, 1 if data is missing or suspect", FORWARDED},
    {"fail-on-worse", NULL, "The same for anything that is worse, which takes 1%", FORWARDED},
    STRICT_OPTION,
    SCATTER_OPTION,
    {0},
};

static gboolean read_options(const Arguments *arguments, CompareOptions *options, GError **error)
{
    static const char GATE[] = "fail_on_regression";
    options->baseline = argument_text(arguments, "baseline");
    if (!argument_flag(arguments, "fail_on_worse", &options->only_worse, error))
        return FALSE;
    gboolean has_gate = options->only_worse || argument_text(arguments, GATE);
    if (!read_gate_mode(arguments, GATE, has_gate, &options->gate, error))
        return FALSE;
    if (!argument_share(arguments, GATE, &options->limit, error))
        return FALSE;
    if (!grouping_parse(arguments, options->filter, &options->grouping, error))
        return FALSE;
    gboolean has_period =
        !options->grouping.dimension || period_is_bounded(options->filter->period);
    return read_runs(arguments, has_period, COMPARE_RUNS, &options->runs, error);
}

static const char *const STATES[] = {[ROW_PASSED] = "passed",
                                     [ROW_INCONCLUSIVE] = "inconclusive",
                                     [ROW_SUSPECT] = "suspect",
                                     [ROW_MISSING] = "missing",
                                     [ROW_REGRESSION] = "regression"};

static json_t *slow_cards_to_json(const CompareRow *row)
{
    json_t *devices = json_array();
    for (guint i = 0; row_names_cards(row) && i < row->slow_cards->len; i++)
        json_array_append_new(devices,
                              json_string(g_array_index(row->slow_cards, SlowCard, i).run->device));
    return devices;
}

static json_t *loss_to_json(const Loss *loss)
{
    json_t *object = json_object(), *card = loss->slow.run ? json_object() : json_null();
    if (loss->slow.run)
        add_card(card, &loss->card);
    g_autofree char *figure = series_name(loss->row->series);
    json_put(object, "card", card);
    json_put_text(object, "group", loss->row->group);
    json_put(object, "devices", count_to_json(loss->slow.run ? 1 : loss->row->devices));
    json_put_text(object, "gate", STATES[loss->slow.state]);
    json_put(object, "series", count_to_json(loss->series));
    json_put_text(object, "figure", figure);
    json_put_text(object, "unit", loss->row->series.metric->unit);
    json_put(object, "value", rounded_to_json(loss->slow.value));
    json_put(object, "baseline_value", rounded_to_json(loss->slow.baseline_value));
    json_put(object, "ratio", rounded_to_json(loss->slow.value / loss->slow.baseline_value));
    json_put_text(object, "differs", loss->slow.differs);
    return object;
}

static json_t *row_to_json(const CompareRow *row)
{
    static const char *const UNITS[] = {[SPREAD_OF_DEVICES] = "devices", [SPREAD_OF_RUNS] = "runs"};
    json_t *object = json_object();
    add_series(object, row->series);
    json_put_text(object, "version", row->version);
    json_put_text(object, "baseline_version", row->baseline_version);
    json_put_text(object, "model", row->model);
    json_put_text(object, "group", row->group);
    json_put(object, "value", rounded_to_json(row->value));
    json_put(object, "lowest", rounded_to_json(row->lowest));
    json_put(object, "highest", rounded_to_json(row->highest));
    json_put(object, "baseline_value", rounded_to_json(row->baseline_value));
    json_put(object, "ratio", rounded_to_json(row->ratio));
    json_put(object, "low", rounded_to_json(row->low));
    json_put(object, "high", rounded_to_json(row->high));
    json_put(object, "p", rounded_to_json(row->p));
    json_put(object, "verdict", verdict_to_json(row->verdict));
    json_put_text(object, "units", UNITS[row->interval_source]);
    json_put(object, "paired", json_boolean(row->paired));
    json_put(object, "devices", count_to_json(row->devices));
    json_put(object, "runs", count_to_json(row->runs));
    json_put(object, "baseline_devices", count_to_json(row->baseline_devices));
    json_put(object, "baseline_runs", count_to_json(row->baseline_runs));
    json_put(object, "missing_devices", count_to_json(row->missing_devices));
    json_put_text(object, "differs", row->differs);
    json_put_text(object, "instructions", row->instructions);
    json_put_text(object, "reason", row->reason);
    json_put(object, "flags", flags_to_json(row->flags));
    json_put_text(object, "gate", STATES[row->state]);
    json_put(object, "regressed_devices", slow_cards_to_json(row));
    return object;
}

static json_t *comparison_to_json(const Comparison *comparison)
{
    json_t *reply = json_object(), *rows = json_array();
    for (guint i = 0; i < comparison->rows->len; i++)
        json_array_append_new(rows, json_freeze(row_to_json(comparison->rows->pdata[i])));
    json_put(reply, "rows", rows);
    json_t *losses = json_member(reply, "losses", json_array);
    for (guint i = 0; i < comparison->losses->len; i++)
        json_array_append_new(losses, loss_to_json(&g_array_index(comparison->losses, Loss, i)));
    json_put_text(reply, "baseline", comparison->baseline);
    json_put_text(reply, "by", grouping_name(&comparison->grouping));
    json_put_text(reply, "param", comparison->grouping.param);
    json_put_text(reply, "key", comparison->grouping.key);
    add_caveats_and_gate(reply, &comparison->caveats, &comparison->grouping, &comparison->gate);
    return reply;
}

json_t *answer_compare(ObservationSource *source, const Arguments *arguments, GError **error)
{
    g_autoptr(Filter) filter = filter_parse(arguments, error);
    CompareOptions options = {filter, .limit = NEGLIGIBLE};
    if (!filter || !read_options(arguments, &options, error))
        return NULL;
    g_autoptr(Baseline) scatter = read_scatter(source, arguments, error);
    options.scatter = scatter;
    g_autoptr(Comparison) comparison = scatter ? compare(source, &options, error) : NULL;
    return comparison ? comparison_to_json(comparison) : NULL;
}
