#include "base/settings.h"

#include "base/arena.h"
#include "base/command_line.h"
#include "base/config_file.h"
#include "base/error.h"
#include "base/program.h"
#include "base/text.h"
#include "base/units.h"

#include <stdio.h>
#include <stdlib.h>

/* In order of precedence. */
typedef enum { FROM_FLAG, FROM_ENVIRONMENT, FROM_FILE, FROM_PRESET } Origin;

typedef struct {
    const Setting *setting;
    Origin origin;
    const char *text;
    const char *place; /* for errors */
} Value;

typedef struct {
    const Setting *table;
    Arena *arena;
    GPtrArray *names; /* of the table's rows, and NULL */
    GArray *values;   /* those of a higher origin first */
    const char *config_path;
} Sources;

static const char PRECEDENCE[] =
    "An option such as --join-token-file is also the variable GPUFARM_JOIN_TOKEN_FILE, and the\n"
    "line `join-token-file = FILE` in the file of --config. They take precedence in that order.";

static char *variable_name(Arena *arena, const Setting *setting)
{
    g_autofree char *name = g_strconcat("gpufarm-", setting->option.name, NULL);
    return arena_adopt(arena, g_strdelimit(g_ascii_strup(name, -1), "-", '_'));
}

static const Setting *find_setting(const Sources *sources, const char *name, GError **error)
{
    int row = text_lookup("key", name, (const char *const *)sources->names->pdata, error);
    return row < 0 ? NULL : &sources->table[row];
}

static void add_value(Sources *sources, Value value)
{
    value.text = arena_strdup(sources->arena, value.text);
    value.place = arena_strdup(sources->arena, value.place);
    g_array_append_val(sources->values, value);
}

static const Option COMMON_OPTIONS[] = {
    {"config", "FILE", "Read settings from this file"},
    {"version", NULL, "Print the version"},
    {0},
};

/* The table's options, with the defaults in their help. */
static const Option *list_options(const Sources *sources)
{
    Option *options = arena_alloc(sources->arena, sources->names->len * sizeof(Option));
    for (guint i = 0; sources->table[i].option.name; i++) {
        const char *preset = sources->table[i].preset;
        Option *option = &options[i];
        *option = sources->table[i].option;
        option->flags |= NEGATABLE;
        if (preset)
            option->help =
                arena_adopt(sources->arena, g_strdup_printf("%s (%s)", option->help, preset));
    }
    return options;
}

static gboolean add_flags(Sources *sources, const Syntax *syntax, char **argv, GError **error)
{
    g_auto(GStrv) operands = NULL;
    g_autoptr(Arguments) flags = command_line_parse(syntax, argv, &operands, error);
    if (!flags)
        return FALSE;
    if (argument_text(flags, "version")) {
        printf("%s %s\n", g_get_prgname(), GPUFARM_VERSION);
        exit(EXIT_SUCCESS);
    }
    if (*operands)
        return fail(error, ERROR_INPUT, "unexpected argument '%s'; see --help", *operands);
    if (argument_text(flags, "config"))
        sources->config_path = arena_strdup(sources->arena, argument_text(flags, "config"));
    for (const Setting *setting = sources->table; setting->option.name; setting++) {
        g_autofree char *flag = g_strconcat("--", setting->option.name, NULL);
        for (const char *const *text = argument_values(flags, setting->option.name); *text; text++)
            add_value(sources, (Value){setting, FROM_FLAG, *text, flag});
    }
    return TRUE;
}

static void add_environment(Sources *sources)
{
    for (const Setting *setting = sources->table; setting->option.name; setting++) {
        const char *variable = variable_name(sources->arena, setting);
        const char *text = nonempty_variable(variable);
        if (text && !(setting->traits & SETTING_FLAG_ONLY))
            add_value(sources, (Value){setting, FROM_ENVIRONMENT, text, variable});
    }
}

static gboolean on_line(const char *key, const char *text, const char *place, gpointer data,
                        GError **error)
{
    Sources *sources = data;
    const Setting *setting = find_setting(sources, key, error);
    if (!setting)
        return FALSE;
    if (setting->traits & SETTING_FLAG_ONLY)
        return fail(error, ERROR_INPUT, "--%s works only on the command line",
                    setting->option.name);
    for (guint i = 0; i < sources->values->len && !(setting->option.flags & REPEATS); i++) {
        const Value *earlier = &g_array_index(sources->values, Value, i);
        if (earlier->setting == setting && earlier->origin == FROM_FILE)
            return fail(error, ERROR_INPUT, "%s is set twice", setting->option.name);
    }
    g_autofree char *full_place = g_strdup_printf("%s: %s", place, setting->option.name);
    add_value(sources, (Value){setting, FROM_FILE, text, full_place});
    return TRUE;
}

static void add_presets(Sources *sources)
{
    for (const Setting *setting = sources->table; setting->option.name; setting++)
        if (setting->preset)
            add_value(sources,
                      (Value){setting, FROM_PRESET, setting->preset, setting->option.name});
}

static char *resolve_path(const Sources *sources, const Value *value)
{
    if (g_str_has_prefix(value->text, "~/"))
        return g_build_filename(g_get_home_dir(), value->text + 1, NULL);
    if (value->origin != FROM_FILE || g_path_is_absolute(value->text))
        return g_strdup(value->text);
    g_autofree char *folder = g_path_get_dirname(sources->config_path);
    return g_build_filename(folder, value->text, NULL);
}

static gboolean read_value(const Sources *sources, const Value *value, GError **error)
{
    const Setting *setting = value->setting;
    gboolean is_path = (setting->traits & SETTING_IS_PATH) != 0;
    if (!*value->text)
        return fail(error, ERROR_INPUT, "the value is empty");
    if (!is_path && !g_utf8_validate(value->text, -1, NULL))
        return fail(error, ERROR_INPUT, "the value is not UTF-8");
    g_autofree char *path = is_path ? resolve_path(sources, value) : NULL;
    return setting->read(setting, path ? path : value->text, error);
}

static gboolean settle(const Sources *sources, const Setting *setting, GError **error)
{
    const Value *first = NULL;
    for (guint i = 0; i < sources->values->len; i++) {
        const Value *value = &g_array_index(sources->values, Value, i);
        if (value->setting != setting || (first && value->origin != first->origin))
            continue;
        if (!read_value(sources, value, error))
            return fail_in(error, "%s", value->place);
        first = first ? first : value;
    }
    return TRUE;
}

gboolean settings_load(const Setting *table, const char *summary, const char *example, char **argv,
                       GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(Value));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Setting *setting = table; setting->option.name; setting++)
        g_ptr_array_add(names, (gpointer)setting->option.name);
    g_ptr_array_add(names, NULL);
    Sources sources = {table, arena, names, values};

    g_autofree char *epilogue = g_strdup_printf("%s\n\nExample:\n  %s", PRECEDENCE, example);
    Syntax syntax = {NULL, summary, epilogue,
                     OPTION_GROUPS(list_options(&sources), COMMON_OPTIONS)};
    if (!add_flags(&sources, &syntax, argv, error))
        return FALSE;
    add_environment(&sources);
    if (sources.config_path && !config_file_read(sources.config_path, on_line, &sources, error))
        return FALSE;
    add_presets(&sources);
    for (const Setting *setting = table; setting->option.name; setting++)
        if (!settle(&sources, setting, error))
            return FALSE;
    return TRUE;
}

gboolean setting_read_text(const Setting *setting, const char *text, GError **error G_GNUC_UNUSED)
{
    char **target = setting->target;
    g_free(*target);
    *target = g_strdup(text);
    return TRUE;
}

gboolean setting_read_switch(const Setting *setting, const char *text, GError **error)
{
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int word = text_lookup("value", text, WORDS, NULL);
    *(gboolean *)setting->target = word % 2 == 1;
    return word >= 0 || fail(error, ERROR_INPUT, "'%.80s' should be true or false", text);
}

gboolean setting_read_count(const Setting *setting, const char *text, GError **error)
{
    gint64 count;
    if (!integer_parse(text, 1, setting->most, &count, error))
        return FALSE;
    *(int *)setting->target = (int)count;
    return TRUE;
}

gboolean setting_read_duration(const Setting *setting, const char *text, GError **error)
{
    return duration_parse(text, setting->target, error);
}
