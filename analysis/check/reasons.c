#include "analysis/check/reasons.h"

#include "base/compare.h"

#include <string.h>

static const struct {
    const char *name, *advice;
} ACTIONS[] = {
    [ACTION_NONE] = {"none", "nothing needs to be done"},
    [ACTION_WATCH] = {"watch", "watch whether it comes again"},
    [ACTION_RETEST] = {"retest", "measure it again"},
    [ACTION_RESET] = {"reset", "reset the card"},
    [ACTION_REBOOT] = {"reboot", "restart the host"},
    [ACTION_RESEAT] = {"reseat", "reseat the card"},
    [ACTION_RETURN] = {"return", "return the card"},
    [ACTION_COOLING] = {"cooling", "check the cooling"},
    [ACTION_POWER] = {"power", "check the power supply and the power limit"},
    [ACTION_SLOT] = {"slot", "have the slot repaired, and keep the card"},
};

const char *card_status_name(CardStatus status)
{
    static const char *const NAMES[] = {[CARD_PASS] = "pass",
                                        [CARD_WARN] = "warn",
                                        [CARD_UNKNOWN] = "unknown",
                                        [CARD_FAIL] = "fail"};
    return NAMES[status];
}

const char *cause_name(Cause cause)
{
    static const char *const NAMES[] = {
        [CAUSE_UNJUDGED] = "unjudged", [CAUSE_BUSY] = "busy",
        [CAUSE_ABSENT] = "absent",     [CAUSE_QUARANTINED] = "quarantined",
        [CAUSE_FAILURE] = "failure",   [CAUSE_SLOW] = "slow",
        [CAUSE_MEMORY] = "memory",     [CAUSE_PCIE] = "pcie",
        [CAUSE_NVLINK] = "nvlink",     [CAUSE_HEAT] = "heat",
        [CAUSE_POWER] = "power",       [CAUSE_XID] = "xid",
        [CAUSE_RECOVERY] = "recovery"};
    return NAMES[cause];
}

const char *action_name(NextAction action)
{
    return ACTIONS[action].name;
}

const char *action_advice(NextAction action)
{
    return ACTIONS[action].advice;
}

char *reason_without_advice(const Reason *reason)
{
    g_autofree char *advice = g_strconcat("; ", action_advice(reason->action), NULL);
    gsize cut = g_str_has_suffix(reason->text, advice) ? strlen(advice) : 0;
    return g_strndup(reason->text, strlen(reason->text) - cut);
}

static void reason_clear(gpointer reason)
{
    g_free(((Reason *)reason)->text);
}

GArray *reasons_new(void)
{
    GArray *reasons = g_array_new(FALSE, FALSE, sizeof(Reason));
    g_array_set_clear_func(reasons, reason_clear);
    return reasons;
}

void reasons_add(GArray *reasons, Reason reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (guint i = 0; i < reasons->len; i++)
        if (g_str_equal(g_array_index(reasons, Reason, i).text, text))
            return;
    reason.text = g_steal_pointer(&text);
    g_array_append_val(reasons, reason);
}

gboolean reasons_have_cause(const GArray *reasons, Cause cause)
{
    for (guint i = 0; i < reasons->len; i++)
        if (g_array_index(reasons, Reason, i).cause == cause)
            return TRUE;
    return FALSE;
}

static int worst_first(gconstpointer left, gconstpointer right)
{
    const Reason *a = left, *b = right;
    int order = COMPARE(b->status, a->status);
    order = order ? order : COMPARE(b->size, a->size);
    return order ? order : strcmp(a->text, b->text);
}

CardStatus reasons_conclude(GArray *reasons)
{
    g_array_sort(reasons, worst_first);
    return reasons->len ? g_array_index(reasons, Reason, 0).status : CARD_PASS;
}
