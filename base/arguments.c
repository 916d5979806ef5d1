#include "base/arguments.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

struct Arguments {
    GStringChunk *texts;
    GArray *names;
    GHashTable *values; /* a GArray of texts under each name */
};

static GArray *text_list_new(void)
{
    return g_array_new(TRUE, FALSE, sizeof(char *));
}

Arguments *arguments_new(void)
{
    Arguments *arguments = g_new(Arguments, 1);
    *arguments = (Arguments){
        g_string_chunk_new(256), text_list_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref)};
    return arguments;
}

Arguments *arguments_copy(const Arguments *arguments)
{
    Arguments *copy = arguments_new();
    for (const char *const *name = arguments_names(arguments); *name; name++)
        for (const char *const *text = argument_values(arguments, *name); *text; text++)
            arguments_add(copy, *name, *text);
    return copy;
}

void arguments_free(Arguments *arguments)
{
    g_hash_table_unref(arguments->values);
    g_array_unref(arguments->names);
    g_string_chunk_free(arguments->texts);
    g_free(arguments);
}

static GArray *values_for(Arguments *arguments, const char *name)
{
    GArray *values = g_hash_table_lookup(arguments->values, name);
    if (values)
        return values;
    char *key = g_string_chunk_insert(arguments->texts, name);
    g_array_append_val(arguments->names, key);
    values = text_list_new();
    g_hash_table_insert(arguments->values, key, values);
    return values;
}

void arguments_add(Arguments *arguments, const char *name, const char *text)
{
    const char *copy = g_string_chunk_insert(arguments->texts, text);
    g_array_append_val(values_for(arguments, name), copy);
}

void arguments_set(Arguments *arguments, const char *name, const char *text)
{
    g_array_set_size(values_for(arguments, name), 0);
    arguments_add(arguments, name, text);
}

void arguments_set_integer(Arguments *arguments, const char *name, gint64 value)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);
    arguments_set(arguments, name, text);
}

const char *const *arguments_names(const Arguments *arguments)
{
    return &g_array_index(arguments->names, const char *, 0);
}

const char *const *argument_values(const Arguments *arguments, const char *name)
{
    static const char *const NONE[] = {NULL};
    const GArray *values = g_hash_table_lookup(arguments->values, name);
    return values ? &g_array_index(values, const char *, 0) : NONE;
}

const char *argument_text(const Arguments *arguments, const char *name)
{
    const GArray *values = g_hash_table_lookup(arguments->values, name);
    return values ? g_array_index(values, const char *, values->len - 1) : NULL;
}

gboolean argument_flag(const Arguments *arguments, const char *name, gboolean *value,
                       GError **error)
{
    static const char *const SPELLINGS[] = {"false", "true", "0", "1", NULL};
    const char *text = argument_text(arguments, name);
    int index = text ? text_lookup("value", text, SPELLINGS, error) : 0;
    *value = index % 2 == 1;
    return index >= 0 || fail_in(error, "%s", name);
}

gboolean argument_parse_integer(const char *name, const char *text, gint64 min, gint64 max,
                                gint64 *value, GError **error)
{
    return integer_parse(text, min, max, value, error) || fail_in(error, "%s", name);
}

gboolean argument_integer(const Arguments *arguments, const char *name, gint64 min, gint64 max,
                          gint64 *value, GError **error)
{
    const char *text = argument_text(arguments, name);
    return !text || argument_parse_integer(name, text, min, max, value, error);
}

/* A bare 3 or 0.03 could mean either, so the sign is required. */
gboolean argument_share(const Arguments *arguments, const char *name, double *value, GError **error)
{
    const char *text = argument_text(arguments, name);
    if (!text)
        return TRUE;
    char *suffix;
    *value = g_ascii_strtod(text, &suffix) / 100;
    if (suffix != text && g_str_equal(suffix, "%") && *value >= 0 && *value < 1)
        return TRUE;
    return fail(error, ERROR_INPUT, "%s: '%.80s' should be a percentage below 100%%, such as 3%%",
                name, text);
}

gboolean argument_time(const Arguments *arguments, const char *name, GDateTime *now,
                       gint64 *value_us, GError **error)
{
    const char *text = argument_text(arguments, name);
    if (!text)
        return TRUE;
    g_autoptr(GDateTime) time = time_parse(text, now, error);
    if (!time)
        return fail_in(error, "%s", name);
    *value_us = g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    return TRUE;
}
