#include "cli/output/hook.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

struct Hook {
    int statuses[HOOK_OUTCOMES];
    gsize most_bytes; /* of its line */
    gboolean takes_perfdata;
};

const char *const HOOK_OUTCOME_NAMES[] = {"pass", "warn", "unknown", "fail", NULL};

static const char *const NAMES[] = {"nagios", "slurm", "npd", NULL};
static const Hook HOOKS[] = {
    {{0, 1, 3, 2}, 1000, TRUE},
    /* Anything but 0 drains the node, which a warning or a busy card must not. */
    {{0, 0, 0, 1}, 1000},
    {{0, 0, 2, 1}, 79},
};

const Hook *hook_find(const char *name, GError **error)
{
    int index = text_lookup("style", name, NAMES, error);
    return index < 0 ? NULL : &HOOKS[index];
}

int hook_status(const Hook *hook, HookOutcome outcome)
{
    return hook->statuses[outcome];
}

gboolean hook_answer(const Hook *hook, HookOutcome outcome, const char *text, const gint64 *counts,
                     GError **error)
{
    static const char *const WORDS[] = {"OK", "WARNING", "UNKNOWN", "CRITICAL"};
    g_autofree char *whole = g_strdup_printf("GPU %s: %s", WORDS[outcome], text);
    /* After a bar, Nagios reads performance data. */
    g_autofree char *line = g_strdelimit(text_printable(whole), "|\n", ' ');
    const char *end;
    g_utf8_validate(line, (gssize)MIN(strlen(line), hook->most_bytes), &end);
    printf("%.*s", (int)(end - line), line);
    for (int i = 0; counts && hook->takes_perfdata && i < HOOK_OUTCOMES; i++)
        printf("%s %s=%" G_GINT64_FORMAT, i ? "" : " |", HOOK_OUTCOME_NAMES[i], counts[i]);
    putchar('\n');
    if (hook->statuses[outcome] != 0)
        g_set_error_literal(error, EXIT_STATUS, hook->statuses[outcome], line);
    return hook->statuses[outcome] == 0;
}

void hook_restate_error(const Hook *hook, GError **error)
{
    if (hook->statuses[HOOK_UNKNOWN] == 0 && error_exit_status(*error) == EXIT_USAGE)
        return;
    g_autoptr(GError) first = g_steal_pointer(error);
    hook_answer(hook, HOOK_UNKNOWN, first->message, NULL, error);
}
