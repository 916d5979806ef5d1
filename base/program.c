#include "base/program.h"

#include "base/error.h"
#include "base/text.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static void write_log_line(const char *domain G_GNUC_UNUSED, GLogLevelFlags level,
                           const char *message, gpointer unused G_GNUC_UNUSED)
{
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))
        return;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    g_autofree char *line = text_printable(message);
    fprintf(stderr, "%s %s%s\n", time, level & G_LOG_LEVEL_MESSAGE ? "" : "warning: ", line);
}

void program_init(const char *name)
{
    g_set_prgname(name);
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_log_set_default_handler(write_log_line, NULL);
}

int program_exit_status(const GError *error)
{
    if (!error)
        return EXIT_SUCCESS;
    g_autofree char *message = text_printable(error->message);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
    return error_exit_status(error);
}

const char *nonempty_variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}
