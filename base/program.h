/* What each program does first and last, and its environment. */
#pragma once

#include <glib.h>

/* Sets the locale, and sends log lines to standard error with their time. */
void program_init(const char *name);

/* Prints the error, if there is one, and returns the exit status that goes with it. */
int program_exit_status(const GError *error);

/* NULL for an empty one too, which is how Compose and shells pass on one that nobody has set. */
const char *nonempty_variable(const char *name);
