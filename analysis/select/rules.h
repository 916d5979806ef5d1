/* The one rule for which figures count. docs/sql.md states it once more for users of the views. */
#pragma once

#include "record/observation.h"

typedef enum {
    COUNTS,
    LEFT_OUT_EXCLUDED,
    LEFT_OUT_PUBLISHED, /* unless a selection asks for them */
    LEFT_OUT_RECORDED,
    LEFT_OUT_TENANT,
    LEFT_OUT_UNGROUPED, /* it has no value for what is compared; only a selection knows */
} LeftOutCause;

/* `flags` include those of the figure's run. A throttled or noisy figure counts. */
LeftOutCause left_out_cause(Flags flags, gboolean with_examples);
const char *left_out_cause_name(LeftOutCause cause);

/* Whether it is a figure that counts, where the shipped examples do too. */
gboolean figure_counts(const Observation *observation);
/* Whether a budget cut its variant short. No other figure of a kernel is noisy without an interval.
 */
gboolean figure_is_rough(const Observation *observation);
/* Whether it failed the check of its output. */
gboolean is_wrong_output(const Observation *observation);
