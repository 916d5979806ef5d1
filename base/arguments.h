/* Named values, as a command line or a query string gives them. A name may have several. */
#pragma once

#include <glib.h>

typedef struct Arguments Arguments;

Arguments *arguments_new(void);
Arguments *arguments_copy(const Arguments *arguments);
void arguments_free(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_free)

void arguments_add(Arguments *arguments, const char *name, const char *text);
/* Replaces the name's values. */
void arguments_set(Arguments *arguments, const char *name, const char *text);
void arguments_set_integer(Arguments *arguments, const char *name, gint64 value);

/* In the order first given. Ends with NULL. */
const char *const *arguments_names(const Arguments *arguments);
/* Ends with NULL, at once if the name was not given. */
const char *const *argument_values(const Arguments *arguments, const char *name);
/* The last value given, or NULL. */
const char *argument_text(const Arguments *arguments, const char *name);

/* FALSE if it was not given. */
gboolean argument_flag(const Arguments *arguments, const char *name, gboolean *value,
                       GError **error);

/* The rest leave *value alone if the argument was not given. */
gboolean argument_integer(const Arguments *arguments, const char *name, gint64 min, gint64 max,
                          gint64 *value, GError **error);
/* "3%" is 0.03. */
gboolean argument_share(const Arguments *arguments, const char *name, double *value,
                        GError **error);
/* A date, a time, or an age that counts back from `now`. */
gboolean argument_time(const Arguments *arguments, const char *name, GDateTime *now,
                       gint64 *value_us, GError **error);

/* For one of a name's several values. `value` may be NULL, to check the text alone. */
gboolean argument_parse_integer(const char *name, const char *text, gint64 min, gint64 max,
                                gint64 *value, GError **error);
