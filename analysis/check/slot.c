#include "analysis/check/slot.h"

/* A card that went bad later than this after it came did not find the fault there. */
static const gint64 SETTLING_US = G_TIME_SPAN_DAY;

static gboolean may_be_of_slot(const Reason *reason)
{
    return reason->cause == CAUSE_PCIE || reason->cause == CAUSE_NVLINK ||
           reason->cause == CAUSE_HEAT || reason->cause == CAUSE_POWER ||
           reason->cause == CAUSE_SLOW;
}

/* A slice, or a name that was made up for another tool's file, may be the very same board. */
static gboolean is_whole_card(const char *device)
{
    return !g_str_has_prefix(device, "MIG-") && !g_str_has_prefix(device, "IMP-");
}

static Filter *filter_in_slot(const Run *run, const char *const *devices, gsize count,
                              Period period, GError **error)
{
    g_autoptr(Arguments) arguments = arguments_new();
    arguments_add(arguments, "slot", run->slot);
    for (gsize i = 0; i < count; i++)
        arguments_add(arguments, "device", devices[i]);
    Filter *filter = filter_parse(arguments, error);
    if (filter)
        filter->period = period;
    return filter;
}

static Check *check_past(ObservationSource *source, const Baseline *baseline, const Filter *filter,
                         GError **error)
{
    CheckOptions options = {filter, baseline, .ignores_slots = TRUE};
    return filter ? check_cards(source, &options, error) : NULL;
}

/* With another index, the host has changed more than this card. */
static const CardVerdict *last_card_at(const Check *check, gint64 index)
{
    const CardVerdict *last = NULL;
    for (guint i = 0; i < check->cards->len; i++) {
        const CardVerdict *one = check->cards->pdata[i];
        if (is_whole_card(one->card.device) && one->card.index == index &&
            (!last || one->time_us > last->time_us))
            last = one;
    }
    return last;
}

/* The card as it was soon after it came into the slot, which was after `since_us`. */
static Check *check_arrival(ObservationSource *source, const Baseline *baseline, const Run *run,
                            gint64 since_us, GError **error)
{
    g_autoptr(Filter) filter =
        filter_in_slot(run, &run->device, 1, (Period){since_us, NO_END}, error);
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(Observation));
    FigureQuery query = {filter, 0, G_MAXINT64, .limit = 1, .in_order = TRUE};
    if (!filter || !source->methods->read_figures(source, &query, append_observation, first, error))
        return NULL;
    gint64 arrival_us = first->len ? g_array_index(first, Observation, 0).time_us : since_us;
    filter->period.until_us = arrival_us + SETTLING_US;
    return check_past(source, baseline, filter, error);
}

static void lay_on_slot(Reason *reason, const CardVerdict *before)
{
    g_autofree char *text = reason_without_advice(reason);
    g_free(reason->text);
    reason->action = ACTION_SLOT;
    reason->text = g_strdup_printf("%s; blame the slot: the card before it there, %s, had that too",
                                   text, before->card.device);
}

static gboolean has_fault_of_slot(const CardVerdict *verdict, const CardVerdict *also)
{
    for (guint i = 0; i < verdict->reasons->len; i++) {
        const Reason *reason = &g_array_index(verdict->reasons, Reason, i);
        if (may_be_of_slot(reason) && reasons_have_cause(also->reasons, reason->cause))
            return TRUE;
    }
    return FALSE;
}

gboolean blame_slot(ObservationSource *source, const Baseline *baseline, const Run *newest,
                    CardVerdict *verdict, GError **error)
{
    if (!newest->slot || !is_whole_card(newest->device) || !has_fault_of_slot(verdict, verdict))
        return TRUE;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    if (!source->methods->read_slot_cards(source, newest, others, error))
        return FALSE;
    if (others->len == 0)
        return TRUE;
    g_autoptr(Filter) earlier =
        filter_in_slot(newest, (const char *const *)others->pdata, others->len,
                       (Period){NO_START, verdict->time_us}, error);
    g_autoptr(Check) past = check_past(source, baseline, earlier, error);
    const CardVerdict *before = past ? last_card_at(past, verdict->card.index) : NULL;
    if (!before || !has_fault_of_slot(verdict, before))
        return past != NULL;

    g_autoptr(Check) arrival = check_arrival(source, baseline, newest, before->time_us, error);
    const CardVerdict *at_first = arrival ? last_card_at(arrival, verdict->card.index) : NULL;
    for (guint i = 0; at_first && i < verdict->reasons->len; i++) {
        Reason *reason = &g_array_index(verdict->reasons, Reason, i);
        if (may_be_of_slot(reason) && reasons_have_cause(before->reasons, reason->cause) &&
            reasons_have_cause(at_first->reasons, reason->cause))
            lay_on_slot(reason, before);
    }
    return arrival != NULL;
}
