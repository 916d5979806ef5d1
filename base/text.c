#include "base/text.h"

#include "base/error.h"

#include <string.h>

enum { LONGEST_COMPARED = 64, MAX_LABEL_CHARACTERS = 200 };
enum { MOST_NAMES_LISTED = 48, MOST_NAMES_BESIDE_A_HINT = 16 };

/* Two letters that have changed places count as one edit. */
static gsize edit_distance(const char *a, const char *b)
{
    gsize a_length = strlen(a), b_length = strlen(b);
    guint8 edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (gsize j = 0; j <= b_length; j++)
        edits[0][j] = j;
    for (gsize i = 1; i <= a_length; i++) {
        edits[i][0] = i;
        for (gsize j = 1; j <= b_length; j++) {
            int inserted = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            edits[i][j] = MIN(inserted, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = MIN(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a_length][b_length];
}

/* G_MAXSIZE unless one could be a slip for the other: it is off in one letter of three, or is the
 * other's start or end. Names of a family, such as host.latency, are judged after the dot. */
static gsize near_miss_distance(const char *typed, const char *known)
{
    enum { LETTERS_AN_EDIT = 3, SHORTEST_PART = 3 };
    g_autofree char *a = g_ascii_strdown(typed, (gssize)strnlen(typed, LONGEST_COMPARED));
    g_autofree char *b = g_ascii_strdown(known, (gssize)strnlen(known, LONGEST_COMPARED));
    const char *shorter = strlen(a) < strlen(b) ? a : b, *longer = shorter == a ? b : a;
    gsize family = strchr(a, '.') ? strcspn(a, ".") + 1 : 0;
    gsize letters = strlen(longer) - (strncmp(a, b, family) == 0 ? family : 0);
    gsize edits = edit_distance(a, b);
    gboolean is_part = strlen(shorter) >= SHORTEST_PART &&
                       (g_str_has_prefix(longer, shorter) || g_str_has_suffix(longer, shorter));
    return is_part || edits * LETTERS_AN_EDIT <= letters ? edits : G_MAXSIZE;
}

static const char *find_near_miss(const char *name, const char *const *known)
{
    const char *nearest = NULL;
    for (gsize fewest = G_MAXSIZE; *known; known++) {
        gsize edits = near_miss_distance(name, *known);
        if (edits < fewest) {
            nearest = *known;
            fewest = edits;
        }
    }
    return nearest;
}

int text_lookup(const char *what, const char *name, const char *const *known, GError **error)
{
    int count = 0;
    for (; known[count]; count++)
        if (g_ascii_strcasecmp(known[count], name) == 0)
            return count;

    const char *nearest = find_near_miss(name, known);
    g_autoptr(GString) hint = g_string_new(NULL);
    if (nearest)
        g_string_printf(hint, "; did you mean '%s'?", nearest);
    if (nearest ? count > 1 && count <= MOST_NAMES_BESIDE_A_HINT
                : count > 0 && count <= MOST_NAMES_LISTED) {
        g_autofree char *all = g_strjoinv(", ", (char **)known);
        g_string_append_printf(hint, " (known: %s)", all);
    }
    fail(error, ERROR_INPUT, "unknown %s '%.80s'%s", what, name, hint->str);
    return -1;
}

gboolean text_matches(const char *pattern, const char *text)
{
    g_autofree char *folded_pattern = g_utf8_strdown(pattern, -1);
    g_autofree char *folded_text = g_utf8_strdown(text, -1);
    return g_pattern_match_simple(folded_pattern, folded_text);
}

gboolean text_is_control(gunichar character)
{
    /* Persian, Indic scripts and emoji are spelt with these two. */
    enum { NON_JOINER = 0x200C, JOINER = 0x200D };
    switch (g_unichar_type(character)) {
    case G_UNICODE_CONTROL:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
        return TRUE;
    case G_UNICODE_FORMAT:
        return character != NON_JOINER && character != JOINER;
    default:
        return FALSE;
    }
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!text_is_control(character))
            g_string_append_unichar(printable, character);
        else if (character <= 0xFF)
            g_string_append_printf(printable, "\\x%02x", character);
        else if (character <= 0xFFFF)
            g_string_append_printf(printable, "\\u%04x", character);
        else
            g_string_append_printf(printable, "\\U%08x", character);
    }
    return g_string_free(printable, FALSE);
}

gboolean text_check_label(const char *what, const char *text, GError **error)
{
    if (!text)
        return fail(error, ERROR_INPUT, "a %s is needed", what);
    return (*text && g_utf8_strlen(text, -1) <= MAX_LABEL_CHARACTERS) ||
           fail(error, ERROR_INPUT, "the %s should be 1 to %d characters long", what,
                MAX_LABEL_CHARACTERS);
}

gboolean text_check_row_name(const char *name, GError **error)
{
    if (!text_check_label("name", name, error))
        return FALSE;
    return name[strspn(name, "0123456789")] ||
           fail(error, ERROR_INPUT, "the name '%s' would be taken for an id; add a letter", name);
}

char *text_split_pair(const char *pair, const char **value, GError **error)
{
    const char *equals = strchr(pair, '=');
    if (!equals || equals == pair) {
        fail(error, ERROR_INPUT, "'%.80s' should read NAME=VALUE", pair);
        return NULL;
    }
    *value = equals + 1;
    return g_strndup(pair, equals - pair);
}

const char *text_plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

gboolean text_check_form(const char *text, const char *pattern, const char *form, GError **error)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
           fail(error, ERROR_INPUT, "'%.80s' should be %s", text, form);
}

guint text_line_at(const char *text, const char *place)
{
    guint line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}
