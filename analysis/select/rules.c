#include "analysis/select/rules.h"

#include "analysis/role.h"

#include <math.h>

LeftOutCause left_out_cause(Flags flags, gboolean with_examples)
{
    if (flags & FLAG_RECORDED && !with_examples)
        return LEFT_OUT_RECORDED;
    if (flags & FLAG_EXCLUDED)
        return LEFT_OUT_EXCLUDED;
    return flags & FLAG_TENANT ? LEFT_OUT_TENANT : COUNTS;
}

const char *left_out_cause_name(LeftOutCause cause)
{
    static const char *const NAMES[] = {[LEFT_OUT_EXCLUDED] = "excluded",
                                        [LEFT_OUT_PUBLISHED] = "published",
                                        [LEFT_OUT_RECORDED] = "recorded",
                                        [LEFT_OUT_TENANT] = "tenant",
                                        [LEFT_OUT_UNGROUPED] = "ungrouped"};
    return NAMES[cause];
}

gboolean figure_counts(const Observation *observation)
{
    return observation->status == MEASURED &&
           left_out_cause(observation_flags(observation), TRUE) == COUNTS;
}

gboolean figure_is_rough(const Observation *observation)
{
    if (!(observation->flags & FLAG_NOISY) || !isnan(observation->low))
        return FALSE;
    return is_users_kernel(observation->point->benchmark);
}

gboolean is_wrong_output(const Observation *observation)
{
    return observation->status == FAILED && observation->reason &&
           g_str_has_prefix(observation->reason, "wrong output");
}
