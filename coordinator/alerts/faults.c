#include "coordinator/alerts/faults.h"

#include "analysis/series_name.h"
#include "base/compare.h"
#include "base/units.h"

#include <math.h>

enum { MOST_EVIDENCE = 20 };
/* The same loss that a learnt baseline allows. */
static const double CRITICAL_LOSS = 0.05;
/* A series that the card has not measured for this long says nothing about it now. */
static const gint64 ABANDONED_US = 32 * G_TIME_SPAN_DAY;

/* One thing that is wrong. */
typedef struct {
    Reason reason;
    Cause root; /* of the fault that it belongs to */
    gboolean may_open;
    const Change *change; /* if it is one */
} Sign;

#define FOR_EACH_SIGN(sign, signs)                                                                 \
    for (Sign * (sign) = (Sign *)(gpointer)(signs)->data;                                          \
         (signs)->len && (sign) < &g_array_index(signs, Sign, (signs)->len); (sign)++)

static void sign_clear(gpointer sign)
{
    g_free(((Sign *)sign)->reason.text);
}

static Cause root_of(const Reason *reason)
{
    switch (reason->cause) {
    case CAUSE_QUARANTINED:
    case CAUSE_XID:
    case CAUSE_RECOVERY:
        return CAUSE_FAILURE;
    case CAUSE_PCIE:
        /* A card that fell off the bus is about to be missed. */
        return reason->action == ACTION_REBOOT ? CAUSE_ABSENT : CAUSE_PCIE;
    default:
        return reason->cause;
    }
}

/* Other jobs may have slowed it, and the next check would resolve what this one opened. */
static gboolean link_was_shared(const CardFindings *card)
{
    for (guint i = 0; card->verdict && i < card->verdict->figures->len; i++) {
        const Observation *figure = &g_array_index(card->verdict->figures, JudgedFigure, i).figure;
        if (series_role(observation_series(figure), NULL) == ROLE_HOST_LINK &&
            fields_find(figure->run->tags, SHARED_HOST_TAG))
            return TRUE;
    }
    return FALSE;
}

static gboolean may_be_of_other_jobs(const CardFindings *card, const Reason *reason)
{
    gboolean is_only_slow = reason->cause == CAUSE_PCIE && reason->status == CARD_WARN &&
                            reason->size > 0 && reason->action != ACTION_RESEAT;
    return is_only_slow && link_was_shared(card);
}

/* Who is absent is for the fleet to say, at once; see farm.present_faults(). */
static void add_reasons(GArray *signs, const CardFindings *card)
{
    for (guint i = 0; card->verdict && i < card->verdict->reasons->len; i++) {
        Reason reason = g_array_index(card->verdict->reasons, Reason, i);
        if (reason.cause == CAUSE_UNJUDGED || reason.cause == CAUSE_BUSY ||
            reason.cause == CAUSE_ABSENT)
            continue;
        /* An alert has a field for the action, so its evidence need not repeat it. */
        reason.text = reason_without_advice(&reason);
        gboolean is_fresh =
            card->fresh_verdict && reasons_have_cause(card->fresh_verdict->reasons, reason.cause);
        gboolean may_open = is_fresh && !may_be_of_other_jobs(card, &reason);
        g_array_append_vals(signs, &(Sign){reason, root_of(&reason), may_open}, 1);
    }
}

static gboolean baseline_judges(const CardFindings *card, Series series)
{
    for (guint i = 0; card->verdict && i < card->verdict->figures->len; i++) {
        const JudgedFigure *judged = &g_array_index(card->verdict->figures, JudgedFigure, i);
        if (series_compare(observation_series(&judged->figure), series) == 0)
            return judged->limits.source == LIMITS_OF_BASELINE;
    }
    return FALSE;
}

/* Anything else that is not built in is somebody's own code, which a commit may have slowed. */
static gboolean tests_the_hardware(Series series)
{
    return series_role(series, NULL) != ROLE_FOREIGN ||
           g_regex_match_simple("^(babelstream|dcgm|mt4g|nccl-tests|nvbandwidth|superbench)\\.",
                                series.point->benchmark, 0, 0);
}

/* `changes` takes two good results to call a loss healed. Whoever has mended a card runs one. */
static gboolean is_standing_loss(const CardFindings *card, const Change *change)
{
    if (change->verdict != VERDICT_WORSE || change->healed || change->role == ROLE_SPEED)
        return FALSE;
    if (card->verdict && change->newest_us + ABANDONED_US < card->verdict->time_us)
        return FALSE;
    return (change->newest - change->before) / (change->after - change->before) > 0.5;
}

static gboolean is_sure(const Changes *changes, const Change *change)
{
    /* The host's other work can slow the link for a night or two. */
    if (change->role == ROLE_HOST_LINK && change->kind == MOVE_FRESH)
        return FALSE;
    for (guint i = 0; i < changes->findings->len; i++) {
        const Finding *finding = &g_array_index(changes->findings, Finding, i);
        if (g_ptr_array_find(finding->changes, change, NULL))
            return !finding->suspect;
    }
    return FALSE;
}

static char *describe_change(const Change *change, double size)
{
    g_autofree char *name = series_name(change->series);
    g_autofree char *before = figure_format(change->before), *after = figure_format(change->after);
    g_autofree char *time = time_format(change->time_us);
    return g_strdup_printf("%s: %s %.1f%% worse since %.10s, %s -> %s %s%s%s", name,
                           change->kind == MOVE_DRIFT ? "drifted to" : "is", 100 * size, time,
                           before, after, change->series.metric->unit,
                           change->cause ? "; likely cause: " : "",
                           change->cause ? change->cause : "");
}

static gboolean has_root(const GArray *signs, Cause root, CardStatus at_least)
{
    FOR_EACH_SIGN (sign, signs)
        if (sign->root == root && sign->reason.status >= at_least && !sign->change)
            return TRUE;
    return FALSE;
}

static void add_change(GArray *signs, const CardFindings *card, const Change *change)
{
    Cause cause = change->role == ROLE_HOST_LINK ? CAUSE_PCIE : CAUSE_SLOW;
    gboolean has_limits = baseline_judges(card, change->series);
    if (!has_limits && !change->rollout && !tests_the_hardware(change->series))
        return;
    /* Whoever learnt a baseline since has accepted the new level. */
    if (has_limits && change->time_us < card->baseline_us && !has_root(signs, cause, CARD_WARN))
        return;
    double size = change->before ? fabs(change->after / change->before - 1) : 1;
    gboolean is_critical = !has_limits && change->role == ROLE_HEALTH && size >= CRITICAL_LOSS;
    Reason reason = {is_critical ? CARD_FAIL : CARD_WARN, cause,
                     is_critical ? ACTION_RESET : ACTION_WATCH, size,
                     describe_change(change, size)};
    gboolean is_fresh = change->newest_us > card->now_us - FRESH_FOR_US;
    gboolean may_open = is_fresh && is_sure(card->changes, change);
    may_open &= !may_be_of_other_jobs(card, &reason);
    g_array_append_vals(signs, &(Sign){reason, cause, may_open, change}, 1);
}

static void add_changes(GArray *signs, const CardFindings *card)
{
    for (guint i = 0; card->changes && i < card->changes->all->len; i++) {
        const Change *change = &g_array_index(card->changes->all, Change, i);
        if (g_str_equal(change->run->device, card->device) && is_standing_loss(card, change))
            add_change(signs, card, change);
    }
}

/* That of the largest loss. A link that has lost lanes is the card's own affair, though it is
 * often the restart for a new driver that loses them. */
static const char *rollout_of(const GArray *signs, Cause root)
{
    const Sign *largest = NULL;
    FOR_EACH_SIGN (sign, signs) {
        if (sign->root != root)
            continue;
        if (sign->reason.action == ACTION_RESEAT || sign->reason.action == ACTION_SLOT)
            return NULL;
        if (sign->change && (!largest || sign->reason.size > largest->reason.size))
            largest = sign;
    }
    return largest ? largest->change->rollout : NULL;
}

static void fold(GArray *signs, Cause symptom, Cause root)
{
    FOR_EACH_SIGN (sign, signs)
        sign->root = sign->root == symptom ? root : sign->root;
}

static void fold_symptoms(GArray *signs, gboolean is_missing)
{
    if (is_missing || has_root(signs, CAUSE_ABSENT, CARD_WARN))
        fold(signs, CAUSE_FAILURE, CAUSE_ABSENT);
    else if (has_root(signs, CAUSE_MEMORY, CARD_FAIL))
        fold(signs, CAUSE_FAILURE, CAUSE_MEMORY);
    else if (has_root(signs, CAUSE_NVLINK, CARD_FAIL))
        fold(signs, CAUSE_FAILURE, CAUSE_NVLINK);

    if (has_root(signs, CAUSE_HEAT, CARD_WARN))
        fold(signs, CAUSE_SLOW, CAUSE_HEAT);
    else if (rollout_of(signs, CAUSE_SLOW) && !has_root(signs, CAUSE_POWER, CARD_FAIL))
        fold(signs, CAUSE_POWER, CAUSE_SLOW);
    else if (has_root(signs, CAUSE_POWER, CARD_WARN))
        fold(signs, CAUSE_SLOW, CAUSE_POWER);
}

/* A cause before its symptoms, and a reading before the figures that it explains. */
static int most_telling_first(gconstpointer left, gconstpointer right)
{
    const Sign *a = left, *b = right;
    int order = COMPARE(a->root, b->root);
    order = order ? order : COMPARE(root_of(&b->reason) == b->root, root_of(&a->reason) == a->root);
    order = order ? order : COMPARE(b->reason.status, a->reason.status);
    order = order ? order : COMPARE(a->change != NULL, b->change != NULL);
    order = order ? order : COMPARE(b->reason.action, a->reason.action);
    order = order ? order : COMPARE(a->reason.size > 0, b->reason.size > 0);
    return order ? order : COMPARE(b->reason.size, a->reason.size);
}

static const char *advice_for(const Fault *fault, NextAction first)
{
    if (fault->cause == CAUSE_SLOW && first == ACTION_RESET)
        return "reset the card, and return it if it stays slow";
    if (first != ACTION_WATCH)
        return action_advice(first);
    if (fault->cause == CAUSE_HEAT || (fault->cause == CAUSE_POWER && fault->size > 0))
        return action_advice(fault->cause == CAUSE_HEAT ? ACTION_COOLING : ACTION_POWER);
    return action_advice(fault->size > 0 ? ACTION_RETEST : ACTION_WATCH);
}

static Fault fault_of(const GArray *signs, const Sign *lead)
{
    Fault fault = {lead->root, .rollout = rollout_of(signs, lead->root),
                   .evidence = g_ptr_array_new_with_free_func(g_free)};
    FOR_EACH_SIGN (sign, signs) {
        if (sign->root != lead->root)
            continue;
        fault.is_critical |= sign->reason.status == CARD_FAIL;
        fault.may_open |= sign->may_open;
        fault.size = fmax(fault.size, fmin(sign->reason.size, G_MAXFLOAT));
        fault.results = MAX(fault.results, sign->change ? sign->change->results : 0);
        if (fault.evidence->len < MOST_EVIDENCE)
            g_ptr_array_add(fault.evidence, g_strdup(sign->reason.text));
    }
    if (fault.cause == CAUSE_HEAT || fault.cause == CAUSE_POWER)
        fault.rollout = NULL;
    fault.action = advice_for(&fault, lead->reason.action);
    return fault;
}

static void fault_clear(gpointer fault)
{
    g_ptr_array_unref(((Fault *)fault)->evidence);
}

GArray *card_faults(const CardFindings *card)
{
    g_autoptr(GArray) signs = g_array_new(FALSE, FALSE, sizeof(Sign));
    g_array_set_clear_func(signs, sign_clear);
    add_reasons(signs, card);
    add_changes(signs, card);
    fold_symptoms(signs, card->verdict && card->verdict->is_absent &&
                             reasons_have_cause(card->verdict->reasons, CAUSE_ABSENT));
    g_array_sort(signs, most_telling_first);

    GArray *faults = g_array_new(FALSE, FALSE, sizeof(Fault));
    g_array_set_clear_func(faults, fault_clear);
    FOR_EACH_SIGN (sign, signs) {
        if (faults->len > 0 && sign[-1].root == sign->root)
            continue;
        Fault fault = fault_of(signs, sign);
        g_array_append_val(faults, fault);
    }
    return faults;
}
