#include "cli/output/rows.h"

#include "cli/output/cells.h"
#include "record/card_names.h"

GPtrArray *rows_list(const json_t *rows)
{
    GPtrArray *list = g_ptr_array_new();
    for (gsize i = 0; i < json_array_size(rows); i++)
        g_ptr_array_add(list, json_array_get(rows, i));
    return list;
}

char *row_key(const json_t *row, const char *const *keys)
{
    g_autoptr(json_t) members = json_object();
    json_copy_members(members, row, keys);
    return json_to_key(members);
}

GPtrArray *rows_group(const GPtrArray *rows, const char *const *keys)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *key = row_key(rows->pdata[i], keys);
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_key, g_steal_pointer(&key), group);
        }
        g_ptr_array_add(group, rows->pdata[i]);
    }
    return groups;
}

gboolean row_has_number(const json_t *row, const char *key)
{
    return json_is_number(json_object_get(row, key));
}

gboolean row_text_is(const json_t *row, const char *key, const char *text)
{
    return g_strcmp0(json_text_at(row, key), text) == 0;
}

void line_copy(Line *line, const json_t *row, const char *const *keys)
{
    for (; *keys; keys++)
        if (json_object_get(row, *keys))
            line_set(line, *keys, cell_plain(json_object_get(row, *keys)));
}

char *row_figure(const json_t *row, const char *key)
{
    return row_has_number(row, key) ? cell_figure(json_number_at(row, key)) : g_strdup("");
}

char *row_params(const json_t *row)
{
    return cell_params(json_text_at(row, "benchmark"), json_object_get(row, "params"));
}

char *row_place(const json_t *row)
{
    const char *host = json_text_at(row, "host");
    return host && row_index(row) >= 0 ? card_name(host, row_index(row), NULL) : g_strdup(host);
}

gint64 row_index(const json_t *row)
{
    return row_has_number(row, "index") ? json_integer_at(row, "index") : -1;
}
