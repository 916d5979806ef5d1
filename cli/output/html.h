/* One HTML file that needs no server: a reply, and the dashboard's code that draws it. */
#pragma once

#include "base/json.h"

/* Fails in a build without the dashboard. */
gboolean html_check_available(GError **error);

/* `content` is taken over. It has `report`, `device`, or `comparison` and `losses`; see
 * dashboards/src/file/main.ts. */
void html_print(json_t *content, const GPtrArray *notes);
