/* Ways to read the rows of a reply. The arrays hold pointers into the reply, and do not own them.
 */
#pragma once

#include "base/json.h"
#include "cli/output/table.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

GPtrArray *rows_list(const json_t *rows);

/* The same text for rows that agree on the keys. */
char *row_key(const json_t *row, const char *const *keys);
/* An array of rows for each row_key(), in the order first met. */
GPtrArray *rows_group(const GPtrArray *rows, const char *const *keys);

gboolean row_has_number(const json_t *row, const char *key);
gboolean row_text_is(const json_t *row, const char *key, const char *text);

/* A cell for each of the keys that the row has, under the same name. */
void line_copy(Line *line, const json_t *row, const char *const *keys);

/* As cell_figure(), or empty if the row has no such number. */
char *row_figure(const json_t *row, const char *key);
/* As cell_params(). */
char *row_params(const json_t *row);
/* "gpu101 GPU 3"; the host alone if the row has no index, and NULL if it has no host. */
char *row_place(const json_t *row);
/* Negative if it has none. */
gint64 row_index(const json_t *row);
