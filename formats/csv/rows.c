#include "formats/csv/rows.h"

#include "base/error.h"
#include "base/files.h"
#include "base/units.h"
#include "formats/source.h"

enum { MAX_ROW_BYTES = 1 * MiB, MOST_TITLE_ROWS = 20 };

Rows *rows_open(FILE *file, char delimiter)
{
    Rows *rows = g_new(Rows, 1);
    *rows =
        (Rows){g_ptr_array_new_with_free_func(g_free), .file = file, .text = g_string_new(NULL)};
    /* Strict, or a quote that is never closed would swallow the rows after it. */
    csv_init(&rows->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&rows->parser, delimiter);
    rewind(file);
    return rows;
}

void rows_free(Rows *rows)
{
    csv_free(&rows->parser);
    g_ptr_array_unref(rows->cells);
    g_string_free(rows->text, TRUE);
    g_free(rows);
}

static void on_cell(void *text, size_t size, void *data)
{
    g_ptr_array_add(((Rows *)data)->cells, g_strndup(size ? text : "", size));
}

static void on_row_end(int terminator, void *data)
{
    Rows *rows = data;
    rows->row_ended = TRUE;
    rows->unterminated = terminator == -1;
}

/* A line ends in LF, CR LF or CR. It is empty at the end of the file. */
static gboolean fetch_line(Rows *rows, gsize room, GError **error)
{
    GString *text = g_string_truncate(rows->text, 0);
    int c = 0;
    while (c != '\n' && c != '\r' && (c = getc_unlocked(rows->file)) != EOF) {
        if (text->len >= room)
            return fail(error, ERROR_TOO_LARGE, "the row is longer than 1 MiB");
        g_string_append_c(text, (char)c);
    }
    if (c == '\r' && (c = getc_unlocked(rows->file)) == '\n')
        g_string_append_c(text, '\n');
    else if (c != '\n')
        ungetc(c, rows->file);
    rows->lines_read++;
    return ferror(rows->file) ? fail_errno(error, "cannot read")
                              : source_check_text(text->str, text->len, NULL, error);
}

static gboolean read_row(Rows *rows, GError **error)
{
    GString *text = rows->text;
    g_ptr_array_set_size(rows->cells, 0);
    rows->line = rows->lines_read + 1;
    rows->row_ended = FALSE;
    for (gsize size = 0; !rows->row_ended; size += text->len) {
        if (!fetch_line(rows, MAX_ROW_BYTES - MIN(size, MAX_ROW_BYTES), error))
            return FALSE;
        if (text->len == 0)
            return csv_fini(&rows->parser, on_cell, on_row_end, rows) == 0 ||
                   fail(error, ERROR_INPUT, "a quote is never closed");
        if (size == 0)
            g_string_erase(text, 0, skip_byte_order_mark(text->str) - text->str);
        if (csv_parse(&rows->parser, text->str, text->len, on_cell, on_row_end, rows) < text->len)
            return fail(error, ERROR_INPUT,
                        "a stray quote; put the whole cell in quotes, and double those inside");
    }
    return TRUE;
}

static gboolean is_blank(const GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++)
        if (*(const char *)cells->pdata[i])
            return FALSE;
    return TRUE;
}

gboolean rows_next(Rows *rows, GError **error)
{
    do {
        if (!read_row(rows, error))
            return FALSE;
    } while (rows->row_ended && is_blank(rows->cells));
    return TRUE;
}

char rows_find_delimiter(FILE *file, gboolean (*is_header)(const GPtrArray *cells))
{
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        g_autoptr(Rows) rows = rows_open(file, *delimiter);
        for (int i = 0; i <= MOST_TITLE_ROWS && rows_next(rows, NULL); i++)
            if (is_header(rows->cells))
                return *delimiter;
    }
    return '\0';
}
