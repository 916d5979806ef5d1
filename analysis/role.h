/* What a series counts for in a verdict. */
#pragma once

#include "record/filter.h"

typedef enum {
    ROLE_HEALTH,    /* a descriptor's health figure of the card, which repeats within 1% */
    ROLE_HOST_LINK, /* a health figure that also follows the host, and so scatters widely */
    ROLE_FOREIGN,   /* of an import or a user's kernel; it matters as much as health */
    ROLE_SPEED,     /* any other speed of a built-in benchmark; it only informs */
    ROLE_COUNT,     /* registers, temperatures and report.*; it is not judged */
} SeriesRole;

/* Whoever filters by metric wants those judged, so then nothing is ROLE_COUNT. `filter` may be
 * NULL. */
SeriesRole series_role(Series series, const Filter *filter);

/* Its version follows its source, and not the method of measuring. */
gboolean is_users_kernel(const char *benchmark);
/* Its figures are those of report/derive.h. */
gboolean is_derived(const char *benchmark);
gboolean is_built_in_load(const char *benchmark);

/* NULL unless a descriptor says that the series describes health. */
const HealthFigures *series_health(Series series);
