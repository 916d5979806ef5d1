/* What the series say of each card that was asked about, and which cards that makes outliers. */
#pragma once

#include "analysis/outliers/tolerance.h"

typedef struct Evidence Evidence;

/* `asked` is a set of the pool's UUIDs, or NULL for all. Nothing is kept of other devices. */
Evidence *evidence_new(GHashTable *asked);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

gboolean evidence_is_about_any(const Evidence *evidence, const DeviceList *devices);

/* These devices were judged in one more series. A benchmark's series come together. `losses` is
 * how far each is worse than their median, or NULL if that says nothing of a card as a whole. */
void evidence_add_test(Evidence *evidence, const DeviceList *devices, Tolerance tolerance,
                       const double *losses);
/* Then the OutlierRows of that series, one for a device at most. */
void evidence_add_rows(Evidence *evidence, const GArray *rows, Tolerance tolerance);
/* These devices had too few peers in one more series. */
void evidence_add_unjudged(Evidence *evidence, const DeviceList *devices);

gsize evidence_row_count(const Evidence *evidence);
/* Fills in all but the caveats and the gate's missing data. */
void evidence_conclude(Evidence *evidence, gboolean only_worse, Outliers *outliers);
