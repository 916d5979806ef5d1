#include "analysis/check/presence.h"

#include "analysis/check/failures.h"

static gboolean is(const FleetCard *known, const char *obstacle)
{
    return g_strcmp0(known->obstacle, obstacle) == 0;
}

void judge_presence(const FleetCard *known, gboolean has_results, CardVerdict *verdict)
{
    static const Reason ABSENT = {CARD_UNKNOWN, CAUSE_ABSENT, ACTION_RETEST};
    GArray *reasons = verdict->reasons;
    if (is(known, "busy") || (is(known, "occupied") && !has_results)) {
        reasons_add(reasons, BUSY, "busy: %s", known->reason ? known->reason : OCCUPIED);
    } else if (is(known, "hung")) {
        reasons_add(reasons, (Reason){CARD_FAIL, CAUSE_FAILURE, ACTION_RESET}, "%s", known->reason);
    } else if (is(known, "unfinished")) {
        reasons_add(reasons, (Reason){CARD_UNKNOWN}, "%s", known->reason);
    } else if (is(known, "measured")) {
        if (!has_results)
            reasons_add(reasons, (Reason){CARD_UNKNOWN}, "it has no figure that the filters match");
    } else if (is(known, "quarantined")) {
        verdict->is_absent = !has_results;
        reasons_add(reasons, (Reason){CARD_FAIL, CAUSE_QUARANTINED, ACTION_RESET},
                    "quarantined: %s", known->reason);
    } else if (is(known, "missing")) {
        verdict->is_absent = TRUE;
        reasons_add(reasons, (Reason){CARD_UNKNOWN, CAUSE_ABSENT, ACTION_RESEAT},
                    "absent: its host no longer sees it");
    } else if (is(known, "unusable")) {
        verdict->is_absent = TRUE;
        reasons_add(reasons, ABSENT, "absent: %s", known->reason);
    } else if (!has_results) {
        verdict->is_absent = TRUE;
        reasons_add(reasons, ABSENT, "absent: it has no results%s",
                    is(known, "offline") ? ", and its agent is offline" : "");
    }
}
