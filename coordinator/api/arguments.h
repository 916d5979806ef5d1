/* The query-string arguments that several routes share. */
#pragma once

#include "coordinator/api/routes.h"

/* The last value given, or NULL. */
const char *argument_text(const Call *call, const char *name);
gboolean argument_flag(const Call *call, const char *name, gboolean *value, GError **error);
/* These two leave *value alone if the argument was not given. A share reads "3%". */
gboolean argument_count(const Call *call, const char *name, gint64 *value, GError **error);
gboolean argument_share(const Call *call, const char *name, double *value, GError **error);

/* The common filters, as JSON for farm.filtered_figures() and its parts. */
char *argument_filter(const Call *call, GError **error);

/* For a reply that came out empty. If the common filters match no figure, sets its `no_match` to a
 * sentence that says which filter is the cause, and the nearest value that the farm knows. */
gboolean explain_no_match(const Call *call, json_t *reply, GError **error);

/* Runs a query whose last two parameters are `after` and `limit`, and whose rows have an id. Gives
 * {"rows": [...], "next": the `after` of the next page, or null}. `filter` may be NULL. */
json_t *query_page(const Call *call, const char *query, const char *filter, GError **error);
