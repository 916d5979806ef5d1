/* The shapes that several routes answer in. */
#pragma once

#include "coordinator/db/json_rows.h"
#include "coordinator/routes/routes.h"

/* {"rows": [...]}, from a query. */
json_t *reply_rows(const Call *call, const char *query, DbArgs args, GError **error);

/* The one row of a query about the `noun` whose id is in the path; with none, ERROR_NOT_FOUND. */
json_t *reply_row(const Call *call, const char *noun, const char *query, DbArgs args,
                  GError **error);
/* The same for a handler that acts on the row. There is no need for db_next(). */
DbRows *select_path_row(const Call *call, const char *noun, const char *query, GError **error);
#define PATH_ID(call) DB_ARGS(DB_INTEGER((call)->path_id))

/* The answer of analysis/, from the farm's record. */
json_t *reply_question(const Call *call, Question *answer, GError **error);
/* Runs the handler in a transaction, which commits if it gives a reply. */
json_t *reply_atomically(const Call *call, json_t *(*handle)(const Call *call, GError **error),
                         GError **error);

/* {"rows": [...], "next": ...}, from a query that lists the newest first. Its parameters are the id
 * to be below or NULL, and the most rows, after those in `args`. */
json_t *reply_page(const Call *call, const char *query, DbArgs args, GError **error);
