/* Rows on standard output, in the format that the user asked for. CSV and JSON are written as the
 * rows come, and hold the exact values; a table is for people, and waits for the last row. */
#pragma once

#include "base/json.h"
#include "cli/command.h"
#include "cli/output/table.h"

typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_HTML } Format;

/* Takes the three formats that a listing has. */
gboolean format_read(const Invocation *invocation, Format *format, GError **error);
/* For a command that writes those after them itself. */
gboolean format_read_up_to(const Invocation *invocation, Format last, Format *format,
                           GError **error);

typedef struct {
    const char *csv_columns; /* keys of the rows, apart by spaces */
    void (*print_table)(const json_t *rows);
    const char *if_empty; /* said on standard error in place of an empty table */
    /* In place of `print_table`, for a table with a line for each row. */
    void (*fill_line)(Line *line, const json_t *row);
} Layout;

void listing_print(const Layout *layout, Format format, const json_t *rows);
/* Says which filter left a reply empty, if one did. */
void listing_print_no_match(const json_t *reply);

/* Prints the rows that an API route gives for the command's forwarded options. */
gboolean listing_fetch(const Layout *layout, const Invocation *invocation, const char *path,
                       GError **error);
/* The same for a paged route: `most` rows, or as many as --limit says. */
gboolean listing_fetch_pages(const Layout *layout, const Invocation *invocation, const char *path,
                             gint64 most, GError **error);

void print_json(const json_t *value);
