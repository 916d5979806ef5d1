#include "common/program.h"

#include "common/error.h"
#include "common/text.h"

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

gboolean program_parse_options(const GOptionEntry *entries, const char *summary,
                               const char *example, char **argv, GError **error)
{
    gboolean wants_version = FALSE;
    const GOptionEntry version[] = {
        {"version", 0, 0, G_OPTION_ARG_NONE, &wants_version, "Print the version", NULL},
        {0},
    };
    g_autofree char *description = g_strdup_printf("Example:\n  %s", example);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, description);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, version, NULL);

    g_auto(GStrv) args = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &args, error))
        return FALSE;
    if (wants_version) {
        printf("%s %s\n", g_get_prgname(), GPUFARM_VERSION);
        exit(EXIT_SUCCESS);
    }
    return !args[1] || fail(error, ERROR_INPUT, "unexpected argument '%s'; see --help", args[1]);
}

int program_exit_status(const GError *error)
{
    if (!error)
        return EXIT_SUCCESS;
    g_autofree char *message = text_printable(error->message);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
    return error_exit_status(error);
}
