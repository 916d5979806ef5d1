#include "base/config_file.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"

enum { MAX_BYTES = 1 * MiB };

static const char LINE_FORM[] = "^([\\w-]+) \\s* = \\s*"
                                "(?| \"([^\"]*)\" | '([^']*)' | ((?![\\s\"']).*?) )"
                                "\\s* (?: (?<=\\s)\\#.* )? $";

static char *read_text(const char *path, GError **error)
{
    g_autoptr(FILE) file = open_input(path, error);
    if (!file)
        return NULL;
    g_autofree char *text = g_malloc0(MAX_BYTES + 1);
    gsize size = fread(text, 1, MAX_BYTES, file);
    const char *bad;
    if (ferror(file))
        fail_errno(error, "cannot read %s", path);
    else if (!feof(file))
        fail(error, ERROR_TOO_LARGE, "%s is over the limit of 1 MiB", path);
    else if (!g_utf8_validate_len(text, size, &bad))
        fail(error, ERROR_INPUT, "%s:%u: not UTF-8 text; save the file as UTF-8", path,
             text_line_at(text, bad));
    else
        return g_steal_pointer(&text);
    return NULL;
}

gboolean config_file_read(const char *path, ConfigLineHandler on_line, gpointer data,
                          GError **error)
{
    g_autofree char *text = read_text(path, error);
    if (!text)
        return FALSE;
    g_autoptr(GRegex) form = g_regex_new(LINE_FORM, G_REGEX_EXTENDED, 0, NULL);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", skip_byte_order_mark(text), 0, 0);
    for (guint i = 0; lines[i]; i++) {
        const char *line = g_strstrip(lines[i]);
        if (!*line || *line == '#')
            continue;
        g_autofree char *place = g_strdup_printf("%s:%u", path, i + 1);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(form, line, 0, &match))
            return fail(error, ERROR_INPUT, "%s: the line should read KEY = VALUE", place);
        g_autofree char *key = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        if (!on_line(key, value, place, data, error))
            return fail_in(error, "%s", place);
    }
    return TRUE;
}
