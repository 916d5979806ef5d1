#include "analysis/questions/common.h"

#include "base/error.h"
#include "base/message_json.h"
#include "base/text_set.h"

#include <math.h>

gboolean read_gate_mode(const Arguments *arguments, const char *name, gboolean wanted,
                        GateMode *mode, GError **error)
{
    gboolean strict;
    if (!argument_flag(arguments, "strict", &strict, error))
        return FALSE;
    if (strict && !wanted)
        return fail(error, ERROR_INPUT, "strict applies to a gate; add %s", name);
    *mode = strict ? GATE_STRICT : wanted ? GATE_ON : GATE_OFF;
    return TRUE;
}

gboolean read_fail_on(const Arguments *arguments, GateMode *mode, gboolean *only_worse,
                      GError **error)
{
    gboolean any, worse;
    if (!argument_flag(arguments, "fail_on_any", &any, error) ||
        !argument_flag(arguments, "fail_on_worse", &worse, error))
        return FALSE;
    *only_worse = worse && !any;
    return read_gate_mode(arguments, "fail_on_any", any || worse, mode, error);
}

Baseline *read_scatter(ObservationSource *source, const Arguments *arguments, GError **error)
{
    return baseline_open(source, argument_text(arguments, "scatter"), error);
}

gboolean read_runs(const Arguments *arguments, gboolean has_period, gint64 usual, gint64 *runs,
                   GError **error)
{
    *runs = has_period ? 0 : usual;
    return argument_integer(arguments, "runs", 1, G_MAXINT32, runs, error);
}

json_t *rounded_to_json(double value)
{
    return isfinite(value) ? json_real(figure_round(value)) : json_null();
}

json_t *count_to_json(gsize count)
{
    return json_integer((json_int_t)count);
}

json_t *time_to_json(gint64 time_us)
{
    g_autofree char *text = time_format(time_us);
    return json_string(text);
}

json_t *params_to_json(Fields params)
{
    return fields_to_json(params.items, params.count);
}

json_t *flags_to_json(Flags flags)
{
    g_auto(GStrv) names = flags_names(flags);
    return strv_to_json(names);
}

json_t *verdict_to_json(Verdict verdict)
{
    static const char *const NAMES[] = {
        [VERDICT_SAME] = "same",
        [VERDICT_BETTER] = "better",
        [VERDICT_WORSE] = "worse",
        [VERDICT_DIFFERENT] = "different",
        [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_BASELINE] = "baseline",
        [VERDICT_UNMATCHED] = "unmatched",
        [VERDICT_UNSUPPORTED] = "unsupported",
        [VERDICT_MISSING] = "missing",
    };
    return json_string(NAMES[verdict]);
}

json_t *text_set_to_json(GHashTable *set)
{
    g_autoptr(GPtrArray) texts = text_set_sorted(set);
    return texts_to_json(texts);
}

void add_series(json_t *row, Series series)
{
    const Point *point = series.point;
    json_put_text(row, "benchmark", point->benchmark);
    json_put_text(row, "version", point->version);
    json_put(row, "params", params_to_json(point->params));
    json_put_text(row, "metric", series.metric->name);
    json_put_text(row, "unit", series.metric->unit);
    json_put_text(row, "better", better_name(series.metric->better));
}

void add_card(json_t *row, const Card *card)
{
    json_put_text(row, "device", card->device);
    json_put_text(row, "host", card->host);
    json_put(row, "index", card->index < 0 ? json_null() : json_integer(card->index));
    json_put_text(row, "pci", card->pci);
    json_put_text(row, "serial", card->serial);
    json_put_text(row, "model", card->model);
}

static json_t *left_out_to_json(const LeftOut *left_out, const Grouping *grouping)
{
    json_t *entry = json_object();
    json_put_text(entry, "cause", left_out_cause_name(left_out->cause));
    if (left_out->cause == LEFT_OUT_UNGROUPED)
        json_put(entry, "reason",
                 json_sprintf("no %s", grouping->key ? grouping->key : grouping_name(grouping)));
    else
        json_put_text(entry, "reason", left_out->reason);
    json_put(entry, "figures", json_integer(left_out->figures));
    return entry;
}

void add_caveats(json_t *reply, const Caveats *caveats, const Grouping *grouping)
{
    json_t *entries = json_array();
    for (guint i = 0; i < caveats->left_out->len; i++)
        json_array_append_new(
            entries, left_out_to_json(&g_array_index(caveats->left_out, LeftOut, i), grouping));
    json_put(reply, "left_out", entries);
    json_put(reply, "tenants_unknown", texts_to_json(caveats->tenants_unknown));
    if (caveats->no_match)
        json_put_text(reply, "no_match", caveats->no_match);
}

json_t *cards_to_json(const GArray *cards)
{
    json_t *array = json_array();
    for (guint i = 0; i < cards->len; i++) {
        json_t *card = json_object();
        add_card(card, &g_array_index(cards, Card, i));
        json_array_append_new(array, card);
    }
    return array;
}

static json_t *gate_to_json(const Gate *gate)
{
    static const char *const OUTCOMES[] = {
        [GATE_PASSED] = "passed", [GATE_INCOMPLETE] = "incomplete", [GATE_TRIPPED] = "tripped"};
    json_t *object = json_object(), *jobs = json_array();
    g_autoptr(GArray) unfinished = gate_unfinished_jobs(gate);
    for (guint i = 0; i < unfinished->len; i++)
        json_array_append_new(jobs, json_integer(g_array_index(unfinished, gint64, i)));
    json_put_text(object, "outcome", OUTCOMES[gate->outcome]);
    json_put_text(object, "message", gate->message);
    json_put(object, "judged", json_integer(gate->tally.judged));
    json_put(object, "findings", json_integer(gate->tally.findings));
    json_put(object, "suspect", json_integer(gate->tally.suspect));
    json_put(object, "inconclusive", json_integer(gate->tally.inconclusive));
    json_put(object, "missing", json_integer(gate->tally.missing));
    json_put(object, "missing_devices", text_set_to_json(gate->missing_devices));
    json_put(object, "missing_cards", cards_to_json(gate->missing_cards));
    json_put(object, "unfinished_jobs", jobs);
    return object;
}

void add_caveats_and_gate(json_t *reply, const Caveats *caveats, const Grouping *grouping,
                          const Gate *gate)
{
    add_caveats(reply, caveats, grouping);
    json_t *unmatched = json_array();
    for (guint i = 0; i < caveats->unmatched->len; i++) {
        Unmatched entry = g_array_index(caveats->unmatched, Unmatched, i);
        json_array_append_new(unmatched, json_pack("{s:s, s:s}", "filter", entry.dimension->name,
                                                   "value", entry.value));
    }
    json_put(reply, "unmatched", unmatched);
    json_put(reply, "gate", gate->mode == GATE_OFF ? json_null() : gate_to_json(gate));
}
