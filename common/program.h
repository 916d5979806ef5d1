/* What each program does first and last. */
#pragma once

#include <glib.h>

/* Sets the locale, and sends log lines to standard error with their time. */
void program_init(const char *name);

/* Parses the options of a program that takes no other arguments. Handles --help and --version. */
gboolean program_parse_options(const GOptionEntry *entries, const char *summary,
                               const char *example, char **argv, GError **error);

/* Prints the error, if there is one, and returns the exit status that goes with it. */
int program_exit_status(const GError *error);
