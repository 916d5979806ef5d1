/* Names that people type, and text that goes back to their terminals. */
#pragma once

#include <glib.h>

/* The index of `name` in the NULL-terminated `known`, ignoring letter case. Otherwise -1, with an
 * error that calls it an unknown `what` and offers the nearest known name. */
int text_lookup(const char *what, const char *name, const char *const *known, GError **error);

/* Whether the pattern, in which * and ? are wild, matches the whole text in any letter case. */
gboolean text_matches(const char *pattern, const char *text);

/* Whether it acts on a terminal, or on the text around it, as an escape or U+202E does. */
gboolean text_is_control(gunichar character);

/* A copy in which control characters and broken UTF-8 cannot act on a terminal or a log. */
char *text_printable(const char *text);

/* A name or a reason that a person has to give: 1 to 200 characters. `text` may be NULL. */
gboolean text_check_label(const char *what, const char *text, GError **error);

/* Fails unless it matches the regular expression, and says that it should be `form`. */
gboolean text_check_form(const char *text, const char *pattern, const char *form, GError **error);

/* Of a row that commands take by its name or by its id. */
gboolean text_check_row_name(const char *name, GError **error);

/* Splits NAME=VALUE: returns the name, and points `value` into `pair`. */
char *text_split_pair(const char *pair, const char **value, GError **error);

/* The line, counted from 1, of a `place` within the text. */
guint text_line_at(const char *text, const char *place);

/* "s" unless the count is one. */
const char *text_plural(gint64 count);
