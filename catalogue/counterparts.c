#include "catalogue/counterparts.h"

static const Pb__Field *value_at(const GArray *points, guint index, const char *name)
{
    return fields_find(g_array_index(points, Fields, index), name);
}

static gboolean is_swept(const GArray *points, const char *name)
{
    for (guint i = 1; i < points->len; i++)
        if (field_compare_values(value_at(points, 0, name), value_at(points, i, name)) != 0)
            return TRUE;
    return FALSE;
}

const char **counterpart_keys(const GArray *base, const GArray *candidate)
{
    Fields params = g_array_index(base, Fields, 0);
    const char **keys = g_new0(const char *, params.count + 1), **next = keys;
    for (gsize i = 0; i < params.count; i++) {
        const char *name = params.items[i]->name;
        if (value_at(candidate, 0, name) && (is_swept(base, name) || is_swept(candidate, name)))
            *next++ = name;
    }
    return keys;
}
