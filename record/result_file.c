#include "record/result_file.h"

#include "base/error.h"
#include "base/files.h"
#include "base/message_json.h"
#include "base/text.h"
#include "record/rules.h"

#include <string.h>

enum { VERSION_WITHOUT_END = 1, FORMAT_VERSION = 2, MAX_LINE_BYTES = 16 * MiB };
static const char FORMAT_NAME[] = "gpufarm-results";

typedef struct {
    gboolean partial; /* the user knows that results may be missing */
    gsize line;
    /* Joined files have a header each. These are of the latest. */
    gsize header_line;
    gint64 version, results;
    gboolean ended;
    Arena *run_arena;
    const Pb__Run *run;
    Arena *line_arena;
    const Pb__Result *result;  /* if the latest line held one */
    gboolean has_end_readings; /* the latest line held a run with them */
} Reader;

static void append_line(GString *text, json_t *stolen_line)
{
    g_autofree char *line = json_to_text(stolen_line);
    g_string_append_printf(text, "%s\n", line);
    json_decref(stolen_line);
}

void result_file_append_header(GString *text)
{
    append_line(text, json_pack("{s:s, s:i}", "format", FORMAT_NAME, "version", FORMAT_VERSION));
}

void result_file_append_run(GString *text, const Pb__Run *run)
{
    append_line(text, json_pack("{s:o}", "run", message_to_json(&run->base)));
}

void result_file_append_result(GString *text, const Pb__Result *result)
{
    append_line(text, json_pack("{s:o}", "result", message_to_json(&result->base)));
}

void result_file_append_end(GString *text, gint64 results)
{
    append_line(text, json_pack("{s:{s:I}}", "end", "results", (json_int_t)results));
}

gboolean result_file_has_end(const char *tail)
{
    return g_regex_match_simple("\n\\{\"end\":[^\n]*\n\\z", tail, G_REGEX_RAW, 0);
}

static gboolean fail_cut_short(const Reader *reader, GError **error)
{
    return fail(error, ERROR_INPUT,
                "the file that starts on line %zu is cut short: it has no end record. Copy or "
                "export it again, or keep its %" G_GINT64_FORMAT
                " result%s with `gpufarm import --partial`",
                reader->header_line, reader->results, text_plural(reader->results));
}

static gboolean needs_end(const Reader *reader)
{
    return reader->version > VERSION_WITHOUT_END && !reader->ended && !reader->partial;
}

static gboolean read_header(Reader *reader, const json_t *line, GError **error)
{
    if (g_strcmp0(json_text_at(line, "format"), FORMAT_NAME) != 0)
        return fail(error, ERROR_INPUT,
                    "not a gpufarm result file; `gpufarm export` and `gpufarm run -o` write them, "
                    "as UTF-8 with one JSON object a line");
    if (!json_is_integer(json_object_get(line, "version")))
        return fail(error, ERROR_INPUT, "version: should be a whole number");
    gint64 version = json_integer_at(line, "version");
    if (version < VERSION_WITHOUT_END || version > FORMAT_VERSION)
        return fail(error, ERROR_INPUT,
                    "the file has format version %" G_GINT64_FORMAT
                    ", and this gpufarm reads %d to %d",
                    version, VERSION_WITHOUT_END, FORMAT_VERSION);
    if (needs_end(reader))
        return fail_cut_short(reader, error);
    reader->header_line = reader->line;
    reader->version = version;
    reader->results = 0;
    reader->ended = FALSE;
    return TRUE;
}

static gboolean read_end(Reader *reader, const json_t *end, GError **error)
{
    const json_t *count = json_object_get(end, "results");
    if (!json_is_object(end) || json_object_size(end) > (gsize)json_is_integer(count))
        return fail(error, ERROR_INPUT, "end: should be like {\"results\": 12}, or {}");
    if (count && json_integer_value(count) != reader->results && !reader->partial)
        return fail(error, ERROR_INPUT,
                    "the end record counts %" JSON_INTEGER_FORMAT
                    " results, but the file that starts on line %zu has %" G_GINT64_FORMAT
                    ". Copy or export it again, or keep those with `gpufarm import --partial`",
                    json_integer_value(count), reader->header_line, reader->results);
    reader->ended = TRUE;
    reader->run = NULL;
    return TRUE;
}

static gboolean read_run(Reader *reader, json_t *json, GError **error)
{
    g_clear_pointer(&reader->run_arena, arena_free);
    reader->run_arena = arena_new();
    reader->run = message_from_json(reader->run_arena, &pb__run__descriptor, json, error);
    reader->has_end_readings = reader->run && record_has_end_readings(reader->run);
    return reader->run && record_check_run(reader->run, error);
}

static gboolean read_result(Reader *reader, json_t *json, GError **error)
{
    if (!reader->run)
        return fail(error, ERROR_INPUT, "a result comes before any run");
    reader->results++;
    reader->result = message_from_json(reader->line_arena, &pb__result__descriptor, json, error);
    return reader->result && record_check_result(reader->result, error);
}

static gboolean read_record(Reader *reader, const json_t *line, GError **error)
{
    /* A header may come again, so that files can be joined with cat. */
    if (!reader->header_line || json_object_get(line, "format"))
        return read_header(reader, line, error);
    if (reader->ended)
        return fail(error, ERROR_INPUT, "only another file's header can follow an end record");
    if (json_object_size(line) == 1 && json_object_get(line, "run"))
        return read_run(reader, json_object_get(line, "run"), error);
    if (json_object_size(line) == 1 && json_object_get(line, "result"))
        return read_result(reader, json_object_get(line, "result"), error);
    if (json_object_size(line) == 1 && json_object_get(line, "end"))
        return read_end(reader, json_object_get(line, "end"), error);
    return fail(error, ERROR_INPUT, "a line should hold one \"run\" or one \"result\"");
}

static gboolean parse_line(GString *text, json_t **record, GError **error)
{
    if (memchr(text->str, '\0', text->len))
        return fail(error, ERROR_INPUT, "a NUL byte; a result file is UTF-8 text");
    const char *start = g_strstrip(skip_byte_order_mark(text->str));
    if (!*start)
        return TRUE;
    *record = json_from_text(start, strlen(start), NULL);
    if (*record)
        return TRUE;
    g_autoptr(GString) mended = g_string_new(start);
    g_string_replace(mended, ROUNDED_LARGEST_DOUBLE, LARGEST_DOUBLE, 0);
    *record = json_from_text(mended->str, mended->len, error);
    return *record != NULL;
}

/* Unlike getline(), stops at a limit. Unlike fgets(), keeps a NUL, which a crash can leave. */
static gboolean fetch_line(FILE *file, GString *line, GError **error)
{
    g_string_truncate(line, 0);
    for (int c = getc_unlocked(file); c != EOF && c != '\n'; c = getc_unlocked(file)) {
        if (line->len == MAX_LINE_BYTES)
            return fail(error, ERROR_TOO_LARGE, "the line is longer than 16 MiB");
        g_string_append_c(line, (char)c);
    }
    return !ferror(file) || fail_errno(error, "cannot read");
}

static gboolean read_line(Reader *reader, FILE *file, GString *text, GError **error)
{
    if (!fetch_line(file, text, error))
        return FALSE;
    g_autoptr(json_t) record = NULL;
    g_autoptr(GError) syntax = NULL;
    if (parse_line(text, &record, &syntax))
        return !record || read_record(reader, record, error);
    if (!reader->header_line)
        return read_header(reader, NULL, error);
    /* A last line with no line end is where the file was cut. */
    if (feof(file) && (reader->partial || needs_end(reader)))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&syntax));
    return FALSE;
}

static gboolean read_file(Reader *reader, FILE *file, const char *name, ResultVisitor visit,
                          gpointer data, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean ok = TRUE;
    while (ok && !feof(file)) {
        reader->line++;
        reader->line_arena = arena_new();
        reader->result = NULL;
        reader->has_end_readings = FALSE;
        ok = read_line(reader, file, text, error) || fail_in(error, "%s:%zu", name, reader->line);
        if (ok && (reader->result || reader->has_end_readings))
            ok = visit(reader->run, reader->result, reader->line, data, error);
        arena_free(reader->line_arena);
    }
    g_clear_pointer(&reader->run_arena, arena_free);
    if (!ok)
        return FALSE;
    if (!reader->header_line)
        return fail(error, ERROR_INPUT, "%s: the file is empty", name);
    if (!needs_end(reader))
        return TRUE;
    fail_cut_short(reader, error);
    return fail_in(error, "%s:%zu", name, reader->line);
}

gboolean result_file_read(FILE *file, const char *name, ResultVisitor visit, gpointer data,
                          GError **error)
{
    return read_file(&(Reader){0}, file, name, visit, data, error);
}

gboolean result_file_read_partial(FILE *file, const char *name, ResultVisitor visit, gpointer data,
                                  GError **error)
{
    return read_file(&(Reader){.partial = TRUE}, file, name, visit, data, error);
}
