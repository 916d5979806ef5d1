/* What is wrong with a card. */
#pragma once

#include <glib.h>

/* From the mildest on. */
typedef enum { CARD_PASS, CARD_WARN, CARD_UNKNOWN, CARD_FAIL } CardStatus;

/* Reasons with the same cause are signs of one fault. */
typedef enum {
    CAUSE_UNJUDGED, /* there is nothing to judge it by */
    CAUSE_BUSY,
    CAUSE_ABSENT,
    CAUSE_QUARANTINED,
    CAUSE_FAILURE, /* a benchmark failed, hung or no longer runs */
    CAUSE_SLOW,
    CAUSE_MEMORY,
    CAUSE_PCIE,
    CAUSE_NVLINK,
    CAUSE_HEAT,
    CAUSE_POWER,
    CAUSE_XID, /* one that points to none of the above */
    CAUSE_RECOVERY,
} Cause;

typedef enum {
    ACTION_NONE,
    ACTION_WATCH,
    ACTION_RETEST,
    ACTION_RESET,
    ACTION_REBOOT,
    ACTION_RESEAT,
    ACTION_RETURN,
    ACTION_COOLING,
    ACTION_POWER,
    ACTION_SLOT, /* the card before it in the slot had the same fault */
} NextAction;

typedef struct {
    CardStatus status;
    Cause cause;
    NextAction action;
    double size; /* a figure's loss, as a share; 0 for anything else */
    char *text;
} Reason;

const char *card_status_name(CardStatus status);
const char *cause_name(Cause cause);
const char *action_name(NextAction action);
/* "reseat the card" */
const char *action_advice(NextAction action);
/* Its text, without its action's advice at the end. */
char *reason_without_advice(const Reason *reason);

/* An array of Reasons. */
GArray *reasons_new(void);
/* Gives the reason its text. It adds nothing if the same text is there. */
void reasons_add(GArray *reasons, Reason reason, const char *format, ...) G_GNUC_PRINTF(3, 4);
gboolean reasons_have_cause(const GArray *reasons, Cause cause);
/* Puts the worst first, and gives its status. */
CardStatus reasons_conclude(GArray *reasons);
