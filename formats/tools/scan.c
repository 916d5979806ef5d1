#include "formats/tools/scan.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static const GRegex *compiled(const char *pattern)
{
    static GMutex lock;
    static GHashTable *known;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (!known)
        known = g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(known, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0,
                            NULL);
        g_hash_table_insert(known, (gpointer)pattern, regex);
    }
    return regex;
}

gboolean scan_has(const char *text, const char *pattern)
{
    return g_regex_match(compiled(pattern), text, 0, NULL);
}

GStrv scan_groups(const char *text, const char *pattern)
{
    const GRegex *regex = compiled(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    int count = g_regex_get_capture_count(regex) + 1;
    GStrv groups = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        char *group = g_match_info_fetch(match, i);
        groups[i] = group ? group : g_strdup("");
    }
    return groups;
}

GStrv scan_lines(const char *text)
{
    /* Web pages and chat programs paste spaces that do not break. */
    g_auto(GStrv) parts = g_strsplit(text, "\u00a0", -1);
    g_autofree char *plain = g_strjoinv(" ", parts);
    GStrv lines = g_strsplit(plain, strchr(plain, '\n') ? "\n" : "\r", -1);
    for (GStrv line = lines; *line; line++)
        g_strstrip(*line);
    return lines;
}

GStrv scan_words(const char *line)
{
    return g_regex_split(compiled("[ \\t]+"), line, 0);
}

gboolean scan_number(const char *word, double *value, GError **error)
{
    char *rest;
    *value = g_ascii_strtod(word, &rest);
    if (rest == word || *rest || !isfinite(*value))
        return fail(error, ERROR_INPUT, "'%.80s' is not a number", word);
    return TRUE;
}

/* A brace that no name follows belongs to some message. */
static const char *next_object(const char *text)
{
    for (; (text = strchr(text, '{')); text++)
        if (text[1 + strspn(text + 1, " \t\r\n")] == '"')
            return text;
    return NULL;
}

json_t *scan_document(const char *text, const char *key, ToolResults *results, GError **error)
{
    g_autofree char *quoted = g_strdup_printf("\"%s\"", key);
    g_autoptr(json_t) found = NULL;
    json_error_t problem, longest = {0};
    const char *broken = NULL;
    for (const char *at = text; (at = next_object(at)); at += MAX(problem.position, 1)) {
        g_autoptr(json_t) object =
            json_loads(at, JSON_REJECT_DUPLICATES | JSON_DISABLE_EOF_CHECK, &problem);
        if (found && json_object_get(object, key)) {
            results->line = text_line_at(text, at);
            fail(error, ERROR_INPUT, "a second report starts here; give each a file of its own");
            return NULL;
        }
        if (json_object_get(object, key))
            found = json_incref(object);
        gboolean is_report = !object && g_strstr_len(at, problem.position, quoted);
        if (is_report || (!object && problem.position > longest.position)) {
            broken = at;
            longest = problem;
        }
        if (is_report) {
            g_clear_pointer(&found, json_decref);
            break;
        }
    }
    if (!found && broken) {
        results->line = text_line_at(text, broken) + longest.line - 1;
        g_autofree char *words = g_utf8_make_valid(longest.text, -1);
        fail(error, ERROR_INPUT, "not valid JSON: %s", words);
    } else if (!found) {
        fail(error, ERROR_INPUT, "no JSON object has the key %s", quoted);
    }
    return g_steal_pointer(&found);
}

static char *replace_all(const char *text, const char *pattern, const char *replacement)
{
    char *replaced = g_regex_replace_literal(compiled(pattern), text, -1, 0, replacement, 0, NULL);
    return replaced ? replaced : g_strdup(text);
}

char *scan_without_nan(const char *text)
{
    return replace_all(text, "\":\\s*+-?(NaN|Infinity)(?=\\s*[,}])", "\": null");
}

json_t *scan_trimmed(json_t *value) /* NOLINT(misc-no-recursion): Jansson bounds the depth */
{
    json_t *copy = json_is_array(value)    ? json_array()
                   : json_is_object(value) ? json_object()
                                           : NULL;
    json_t *item;
    const char *key;
    gsize i;
    json_array_foreach (value, i, item)
        json_array_append_new(copy, scan_trimmed(item));
    json_object_foreach (value, key, item) {
        g_autofree char *name = g_strstrip(g_strdup(key));
        json_put(copy, name, scan_trimmed(item));
    }
    g_autofree char *text = g_strdup(json_string_value(value));
    return copy ? copy : text ? json_string(g_strstrip(text)) : json_incref(value);
}

char *scan_without_colours(const char *text)
{
    return replace_all(text, "\\e\\[[\\d;]*+[mK]", "");
}
