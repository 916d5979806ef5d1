#include "analysis/questions/check.h"

#include "analysis/questions/common.h"

const Option CHECK_OPTIONS[] = {
    {"baseline", "BASELINE", "Judge by this one, and not by the farm's or the shipped one",
     FORWARDED},
    {"expect", "COUNT", "There must be this many cards", FORWARDED},
    {"detail", NULL, "List each card's figures beside their limits", FORWARDED},
    {"shared-host", NULL, "A slow host link only warns, unless it has trained down", FORWARDED},
    {0},
};

static json_t *status_to_json(CardStatus status)
{
    return json_string(card_status_name(status));
}

static json_t *judged_figure_to_json(const JudgedFigure *judged)
{
    static const char *const SOURCES[] = {
        [LIMITS_OF_BASELINE] = "baseline", [LIMITS_OF_PINS] = "pins", [LIMITS_OF_PCIE] = "pcie"};
    Limits limits = judged->limits;
    json_t *object = json_object();
    add_series(object, observation_series(&judged->figure));
    json_put(object, "time", time_to_json(judged->figure.time_us));
    json_put(object, "value", rounded_to_json(judged->figure.value));
    json_put(object, "expected", rounded_to_json(limits.expected));
    json_put(object, "warn", rounded_to_json(limits.warn));
    json_put(object, "fail", rounded_to_json(limits.fail));
    json_put_text(object, "limits", SOURCES[limits.source]);
    json_put(object, "status",
             status_to_json(limits.source == NO_LIMITS ? CARD_UNKNOWN
                                                       : limits_status(limits, &judged->figure)));
    return object;
}

json_t *card_verdict_to_json(const CardVerdict *verdict, gboolean detail)
{
    json_t *row = json_object(), *reasons = json_array();
    for (guint i = 0; i < verdict->reasons->len; i++)
        json_array_append_new(reasons,
                              json_string(g_array_index(verdict->reasons, Reason, i).text));
    add_card(row, &verdict->card);
    json_put(row, "status", status_to_json(verdict->status));
    json_put_text(row, "baseline", verdict->baseline);
    json_put(row, "reasons", reasons);
    const Reason *worst =
        verdict->reasons->len ? &g_array_index(verdict->reasons, Reason, 0) : NULL;
    json_put_text(row, "cause", worst ? cause_name(worst->cause) : NULL);
    json_put_text(row, "action", worst && worst->action ? action_name(worst->action) : NULL);
    json_put(row, "time",
             verdict->time_us == NO_START ? json_null() : time_to_json(verdict->time_us));
    if (!detail)
        return row;
    json_t *figures = json_member(row, "figures", json_array);
    for (guint i = 0; i < verdict->figures->len; i++)
        json_array_append_new(
            figures, judged_figure_to_json(&g_array_index(verdict->figures, JudgedFigure, i)));
    return row;
}

static json_t *check_to_json(const Check *check, gboolean detail)
{
    json_t *reply = json_object(), *rows = json_array();
    for (guint i = 0; i < check->cards->len; i++)
        json_array_append_new(rows, card_verdict_to_json(check->cards->pdata[i], detail));
    json_put(reply, "rows", rows);
    json_put(reply, "absent", json_integer(check->absent));
    json_put(reply, "replaced", json_integer(check->replaced));
    add_caveats_and_gate(reply, &check->caveats, NULL, &check->gate);
    return reply;
}

json_t *answer_check(ObservationSource *source, const Arguments *arguments, GError **error)
{
    g_autoptr(Filter) filter = filter_parse(arguments, error);
    CheckOptions options = {filter};
    gboolean detail;
    if (!filter || !argument_flag(arguments, "detail", &detail, error))
        return NULL;
    if (!argument_flag(arguments, "shared_host", &options.shared_host, error))
        return NULL;
    if (!argument_integer(arguments, "expect", 1, G_MAXINT32, &options.expect, error))
        return NULL;
    g_autoptr(Baseline) baseline =
        baseline_open(source, argument_text(arguments, "baseline"), error);
    options.baseline = baseline;
    g_autoptr(Check) check = baseline ? check_cards(source, &options, error) : NULL;
    return check ? check_to_json(check, detail) : NULL;
}
