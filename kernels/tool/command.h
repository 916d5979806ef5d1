/* Runs a command to its end, with no shell, and keeps what it prints. */
#pragma once

#include <glib.h>

typedef struct {
    GStrv argv, environment;
    const char *folder;
    gint64 timeout_s;
    void (*on_wait)(gpointer data); /* many times a second */
    gpointer data;
    int sandbox; /* rules for sandbox_apply(), or -1 */
} ToolCommand;

typedef struct {
    GString *output;
    GString *last_words; /* the end of its standard error */
} Printed;

void printed_clear(Printed *printed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Printed, printed_clear)

/* Fails unless it exits with 0, in time and within the limit of output. Either way it fills in
 * `printed`, and leaves this process with no descendant. */
gboolean command_run(const ToolCommand *command, Printed *printed, GError **error);
