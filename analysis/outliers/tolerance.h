/* How far healthy cards may differ in a series, by its kind and by what is known of it. */
#pragma once

#include "analysis/outliers/outliers.h"

typedef struct {
    SeriesRole role;
    double known;    /* the deviation between healthy cards' figures, or 0 */
    double min_size; /* as a share */
    /* A smaller difference names a card only along with most of its benchmark's series. */
    double lone_size;
    gboolean follows_host;
    double usual; /* what the baseline says that healthy cards reach, or 0 */
} Tolerance;

Tolerance tolerance_of(Series series, const char *model, const OutliersOptions *options);
/* For a figure between two cards. */
Tolerance tolerance_of_links(Series series, const char *model, const OutliersOptions *options);
/* For a figure that follows the host, where the peers are in other hosts. */
Tolerance tolerance_between_hosts(Tolerance within_host);
