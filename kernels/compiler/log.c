#include "kernels/compiler/log.h"

#include "base/wire.h"
#include "catalogue/code.h"

#include <string.h>

enum { MAX_ERROR_LINES = 12, MAX_ERROR_LINE_BYTES = 300 };

static const char NOISE[] =
    "detected in the compilation|^Compilation terminated|^ptxas +(info|\\.) |^ERROR ";

static char *name_places(const Pb__Kernel *kernel, const char *line)
{
    g_autoptr(GRegex) entry = g_regex_new("^__nv_name_map\\(\\d+\\)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) place = g_regex_new("^(.+?)\\((\\d+)\\): ", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) text = g_string_new(line);
    for (gsize i = 0; i < kernel->n_includes; i++)
        g_string_replace(text, kernel->includes[i]->sha256, kernel->includes[i]->name, 0);
    g_string_truncate(text, MAX_ERROR_LINE_BYTES);
    g_autofree char *named = g_regex_replace(entry, text->str, -1, 0, "kernel", 0, NULL);
    return g_regex_replace(place, named, -1, 0, "\\1:\\2: ", 0, NULL);
}

char *log_errors(const Pb__Kernel *kernel, const char *log)
{
    g_auto(GStrv) lines = g_strsplit(log, "\n", 100 * MAX_ERROR_LINES);
    GString *errors = g_string_new("it does not compile");
    guint kept = 0;
    for (GStrv line = lines; *line && kept < MAX_ERROR_LINES; line++) {
        if (!g_ascii_isgraph(**line) || g_regex_match_simple(NOISE, *line, G_REGEX_RAW, 0))
            continue;
        g_autofree char *placed = name_places(kernel, *line);
        g_string_append_printf(errors, "\n%s", placed);
        kept++;
    }
    return g_string_free(errors, FALSE);
}

void log_keep(Arena *arena, const char *log, Pb__Compiled *compiled)
{
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (GStrv line = lines; *line && compiled->n_log < CODE_MAX_LOG_LINES; line++)
        if (**line && !strstr(*line, "Compile time"))
            ARENA_APPEND(arena, compiled, log, wire_text(arena, *line));
}
