/* Shuts a process in, with Landlock, which needs no privilege. Enter a sandbox while the process
 * has one thread: others that it has already stay outside. Lists of paths end with NULL. */
#pragma once

#include <glib.h>

/* Fails where the system has no Landlock. So do the others. */
gboolean sandbox_check(GError **error);

/* For the compiler: it can read what is under those folders, and open no other file. */
gboolean sandbox_enter(const char *const *folders, GError **error);

/* For a process that loads the driver, whose needs are not known: it can do all that it could,
 * but open a file under one of those paths, or a new one beside them or their parents. It keeps the
 * folder `own`, wherever that is. */
gboolean sandbox_hide(const char *const *hidden, const char *own, GError **error);

/* For a user's program: it can read all but those paths, write only to `folder`, /dev and /proc,
 * and signal only its own processes. Returns the rules as a file descriptor, or -1. */
int sandbox_for_program(const char *folder, const char *const *hidden, GError **error);
/* Those rules, and no capabilities. Safe between fork() and exec(). */
gboolean sandbox_apply(int rules);
