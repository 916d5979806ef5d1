#include "base/json.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

gint64 json_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

double json_number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

gboolean json_true_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static void append_escape(GString *text, gunichar character)
{
    static const char PLAIN[] = "\"\\\n\r\t", ESCAPED[] = "\"\\nrt";
    const char *known = character > 0 && character < 0x80 ? strchr(PLAIN, (int)character) : NULL;
    if (known)
        g_string_append_printf(text, "\\%c", ESCAPED[known - PLAIN]);
    else if (character <= 0xFFFF)
        g_string_append_printf(text, "\\u%04X", character);
    else /* as UTF-16's two surrogates */
        g_string_append_printf(text, "\\u%04X\\u%04X", 0xD800 + ((character - 0x10000) >> 10),
                               0xDC00 + (character & 0x3FF));
}

static void append_string(GString *text, const char *string, gsize size)
{
    g_string_append_c(text, '"');
    const char *at = string;
    while (at < string + size && *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
        at++;
    g_string_append_len(text, string, at - string);
    for (; at < string + size; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '"' || character == '\\' || text_is_control(character))
            append_escape(text, character);
        else
            g_string_append_unichar(text, character);
    }
    g_string_append_c(text, '"');
}

void json_append_real(GString *text, double value)
{
    g_autofree char *digits = double_format(value);
    g_string_append(text, digits);
    /* Or it would be read back as an integer. */
    if (!strpbrk(digits, ".e"))
        g_string_append(text, ".0");
}

/* It is a string that starts with a NUL, which no other does. */
static gboolean is_frozen(const json_t *string)
{
    return json_string_length(string) > 0 && *json_string_value(string) == '\0';
}

void json_append(GString *text, const json_t *value)
{
    const char *key;
    const json_t *member;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        g_string_append_c(text, '{');
        json_object_foreach ((json_t *)value, key, member) {
            if (text->str[text->len - 1] != '{')
                g_string_append_c(text, ',');
            append_string(text, key, strlen(key));
            json_append(g_string_append_c(text, ':'), member);
        }
        g_string_append_c(text, '}');
        break;
    case JSON_ARRAY:
        g_string_append_c(text, '[');
        for (gsize i = 0; i < json_array_size(value); i++)
            json_append(g_string_append(text, i ? "," : ""), json_array_get(value, i));
        g_string_append_c(text, ']');
        break;
    case JSON_STRING:
        if (is_frozen(value))
            g_string_append(text, json_string_value(value) + 1);
        else
            append_string(text, json_string_value(value), json_string_length(value));
        break;
    case JSON_INTEGER:
        g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        break;
    case JSON_REAL:
        json_append_real(text, json_real_value(value));
        break;
    default:
        g_string_append(text, json_is_null(value)   ? "null"
                              : json_is_true(value) ? "true"
                                                    : "false");
    }
}

/* Not json_dumps(), which gives every number the same count of digits: 15 lose a part of some, and
 * 17 write 0.1 as 0.10000000000000001. */
char *json_to_text(const json_t *value)
{
    if (!value)
        return NULL;
    GString *text = g_string_new(NULL);
    json_append(text, value);
    return g_string_free(text, FALSE);
}

json_t *json_freeze(json_t *value)
{
    enum { USUAL_BYTES = 1000 };
    g_autoptr(GString) text = g_string_append_c(g_string_sized_new(USUAL_BYTES), '\0');
    json_append(text, value);
    json_decref(value);
    return json_stringn_nocheck(text->str, text->len);
}

json_t *json_thaw(json_t *value)
{
    g_autofree char *text = json_to_text(value);
    json_decref(value);
    return text ? json_from_text(text, strlen(text), NULL) : NULL;
}

char *json_to_key(const json_t *value)
{
    return json_dumps(value,
                      JSON_COMPACT | JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_REAL_PRECISION(15));
}

json_t *json_from_text(const char *text, gsize size, GError **error)
{
    json_error_t problem;
    json_t *value = json_loadb(text, size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    if (!value)
        fail(error, ERROR_INPUT, "not valid JSON: %s", problem.text);
    return value;
}

json_t *texts_to_json(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(array, json_string(texts->pdata[i]));
    return array;
}

json_t *strv_to_json(GStrv texts)
{
    return texts_to_json(&(GPtrArray){(gpointer *)texts, g_strv_length(texts)});
}

void json_put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

void json_put_text(json_t *object, const char *key, const char *text)
{
    json_put(object, key, text ? json_string(text) : json_null());
}

json_t *json_member(json_t *object, const char *key, json_t *(*empty)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, empty());
    return json_object_get(object, key);
}

void json_copy_members(json_t *to, const json_t *from, const char *const *keys)
{
    for (; *keys; keys++) {
        json_t *value = json_object_get(from, *keys);
        if (value)
            json_object_set(to, *keys, value);
    }
}
