/* The one way into the record, for agents and imports alike. Storing the same thing again adds
 * nothing. Call inside a transaction, with messages that passed common/record.h, as JSON. */
#pragma once

#include "coordinator/db/db.h"

typedef struct {
    gint64 attempt;    /* 0 for an import */
    gboolean recorded; /* marks an import as examples */
} Origin;

gboolean store_results(Db *db, Origin origin, const json_t *run, const json_t *results,
                       gint64 *new_figures, GError **error);

/* Adds the figures that analysis/report.h derives, if the attempt's task is done. */
gboolean store_derived(Db *db, gint64 attempt, GError **error);
