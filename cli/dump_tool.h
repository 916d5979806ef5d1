/* Runs PostgreSQL's client programs, of which a machine may have several versions. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;
    int version; /* the major one */
    GPid pid;
    int stderr_file;
} DumpTool;

void dump_tool_clear(DumpTool *tool);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DumpTool, dump_tool_clear)

/* Of those in gpufarm's package, in Debian's folders and on the PATH, finds the oldest that has at
 * least that version, or else the newest. */
gboolean dump_tool_find(DumpTool *tool, const char *name, int version, GError **error);

/* `url` is the database, or NULL. `input` and `output` are descriptors, or -1 for /dev/null. */
gboolean dump_tool_start(DumpTool *tool, const char *url, const char *const *options, int input,
                         int output, GError **error);
/* If the program failed, the error is what it said. */
gboolean dump_tool_wait(DumpTool *tool, GError **error);
