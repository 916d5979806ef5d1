#include "formats/formats.h"

#include "base/error.h"
#include "base/files.h"
#include "base/marks.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/tools/nvbench.h"
#include "formats/tools/scan.h"

#include <string.h>

enum { MAX_WHOLE_FILE_BYTES = 128 * MiB };

static char *load(FILE *file, gsize *size, GError **error)
{
    off_t end = fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : -1;
    if (end > MAX_WHOLE_FILE_BYTES) {
        fail(error, ERROR_TOO_LARGE,
             "a file may have 128 MiB at most, unless it is a result file or CSV in UTF-8");
        return NULL;
    }
    *size = MAX(end, 0);
    g_autofree char *bytes = g_malloc0(*size + 1);
    if (end < 0 || fseeko(file, 0, SEEK_SET) != 0 || fread(bytes, 1, *size, file) != *size) {
        fail_errno(error, "cannot read");
        return NULL;
    }
    return g_steal_pointer(&bytes);
}

static char *load_text(FILE *file, gsize *bad_line, GError **error)
{
    gsize size;
    g_autofree char *text = load(file, &size, error);
    const char *bad;
    if (!text || source_check_text(text, size, &bad, error))
        return g_steal_pointer(&text);
    *bad_line = text_line_at(text, bad);
    return NULL;
}

static const Reader *recognise_stream(FILE *file)
{
    for (const Reader *const *reader = READERS; *reader; reader++) {
        rewind(file);
        if ((*reader)->recognises_stream && (*reader)->recognises_stream(file))
            return *reader;
    }
    return NULL;
}

static const Reader *recognise_text(const char *text, GError **error)
{
    for (const Reader *const *reader = READERS; *reader; reader++)
        if ((*reader)->recognises && (*reader)->recognises(text))
            return *reader;
    g_autofree char *names = readers_names();
    fail(error, ERROR_INPUT,
         "not a gpufarm result file, CSV with the columns benchmark, metric, unit and value, or "
         "any other known format: %s. See `gpufarm import --help`",
         names);
    return NULL;
}

static gboolean read_utf8(FILE *file, const Source *source, ResultVisitor visit, gpointer data,
                          GError **error)
{
    const Reader *reader = source->reader ? source->reader : recognise_stream(file);
    rewind(file);
    if (reader && reader->read_stream)
        return reader->read_stream(file, source, visit, data, error);
    gsize bad_line = 0;
    g_autofree char *whole = load_text(file, &bad_line, error);
    if (!whole)
        return source_fail_at(source, bad_line, error);
    g_autofree char *text = scan_without_colours(skip_byte_order_mark(whole));
    g_clear_pointer(&whole, g_free);
    if (!reader && !(reader = recognise_text(text, error)))
        return source_fail_at(source, 0, error);
    g_autoptr(ToolResults) results = tool_results_new(source);
    if (!reader->read(text, results, error))
        return source_fail_at(source, results->line, error);
    return tool_results_visit(results, visit, data, error);
}

static gboolean read_any(FILE *file, const Source *source, ResultVisitor visit, gpointer data,
                         GError **error)
{
    guint16 mark = 0;
    if (fread(&mark, sizeof mark, 1, file) != 1 || (mark != 0xFEFF && mark != 0xFFFE))
        return read_utf8(file, source, visit, data, error);
    gsize size;
    g_autofree char *bytes = load(file, &size, error);
    if (!bytes)
        return source_fail_at(source, 0, error);
    g_autofree char *text = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
    if (!text)
        return fail(error, ERROR_INPUT, "%s: starts as UTF-16, but is damaged or cut short",
                    source->name);
    g_autoptr(FILE) converted = fmemopen(text, size, "r");
    return read_utf8(converted, source, visit, data, error);
}

/* What lies between a reader and the caller's visitor. */
typedef struct {
    const Source *source;
    Fields tags, labels;
    ResultVisitor visit;
    gpointer data;
} Amender;

static gboolean visit_with_marks(const Amender *amender, const Pb__Run *run,
                                 const Pb__Result *result, gsize line, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Fields tags = marks_merge(arena, FIELDS_OF(run, tags), amender->tags);
    Fields labels = marks_merge(arena, FIELDS_OF(run, labels), amender->labels);
    if (!marks_check(MARK_TAG, tags, error) || !marks_check(MARK_LABEL, labels, error))
        return source_fail_at(amender->source, line, error);
    Pb__Run marked = *run;
    marked.tags = tags.items;
    marked.n_tags = tags.count;
    marked.labels = labels.items;
    marked.n_labels = labels.count;
    return amender->visit(&marked, result, line, amender->data, error);
}

static gboolean visit_amended(const Pb__Run *run, const Pb__Result *result, gsize line,
                              gpointer data, GError **error)
{
    const Amender *amender = data;
    Pb__Result corrected;
    /* Here, and not in nvbench's reader, since exports of version 1 also have such states. */
    if (result && nvbench_skip_is_failure(result)) {
        corrected = *result;
        corrected.status = PB__RESULT__STATUS__FAILED;
        result = &corrected;
    }
    if (amender->tags.count + amender->labels.count > 0)
        return visit_with_marks(amender, run, result, line, error);
    return amender->visit(run, result, line, amender->data, error);
}

gboolean formats_read(FILE *file, const Source *source, ResultVisitor visit, gpointer data,
                      GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Amender amender = {source, .visit = visit, .data = data};
    if (!marks_parse(arena, MARK_TAG, source->tags, &amender.tags, error))
        return FALSE;
    if (!marks_parse(arena, MARK_LABEL, source->labels, &amender.labels, error))
        return FALSE;
    return read_any(file, source, visit_amended, &amender, error);
}

gboolean formats_read_output(const char *bytes, gsize size, const Source *source,
                             ResultVisitor visit, gpointer data, GError **error)
{
    g_autofree char *text = g_utf8_make_valid(size ? bytes : "", (gssize)size);
    g_autoptr(FILE) file = fmemopen(text, strlen(text), "r");
    return formats_read(file, source, visit, data, error);
}
