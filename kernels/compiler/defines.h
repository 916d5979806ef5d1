/* A variant's defines, as the source gets them. */
#pragma once

#include "proto/compiler.pb-c.h"

#include <glib.h>

/* What goes before the source. */
GString *defines_write(const Pb__Compilation *job);
/* What goes after it, and does not compile if the source has given a define another value. */
char *defines_write_check(const Pb__Compilation *job);

/* FALSE if the log has that check's complaint. */
gboolean defines_were_kept(const Pb__Compilation *job, const char *log, GError **error);
/* For a log that shows the source declaring a define's name. Otherwise NULL. */
char *defines_advise(const Pb__Compilation *job, const char *log);
