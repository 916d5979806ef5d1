/* From all that `check` and `changes` say of a card to its faults: one for each cause, with what
 * merely follows from it as evidence. docs/alerts.md has the rules. */
#pragma once

#include "analysis/changes/changes.h"
#include "analysis/check/check.h"

/* Evidence that is older opens no alert. */
#define FRESH_FOR_US (7 * G_TIME_SPAN_DAY)

typedef struct {
    const CardVerdict *verdict;       /* NULL if `check` passes over the device */
    const CardVerdict *fresh_verdict; /* by its fresh results alone, or NULL */
    const Changes *changes;           /* of any cards, or NULL */
    const char *device;
    gint64 baseline_us; /* when the farm's baseline was made; 0 with none */
    gint64 now_us;
} CardFindings;

typedef struct {
    Cause cause;
    gboolean is_critical;
    gboolean may_open; /* otherwise it only keeps an alert open */
    double size;       /* of its largest loss, as a share */
    const char *action;
    const char *rollout; /* what it came with, or NULL */
    gsize results;       /* since it began, if `changes` tells */
    GPtrArray *evidence; /* lines of text, the most telling first */
} Fault;

/* An array of Faults. */
GArray *card_faults(const CardFindings *card);
