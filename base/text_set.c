#include "base/text_set.h"

#include <string.h>

GHashTable *text_set_new(void)
{
    return g_hash_table_new(g_str_hash, g_str_equal);
}

void text_set_add_all(GHashTable *set, GHashTable *more)
{
    GHashTableIter iter;
    gpointer text, value;
    for (g_hash_table_iter_init(&iter, more); g_hash_table_iter_next(&iter, &text, &value);)
        g_hash_table_insert(set, text, value);
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sort_texts(GPtrArray *texts)
{
    g_ptr_array_sort(texts, compare_texts);
}

GPtrArray *text_set_sorted(GHashTable *set)
{
    GPtrArray *texts = g_ptr_array_sized_new(g_hash_table_size(set));
    GHashTableIter iter;
    gpointer text;
    for (g_hash_table_iter_init(&iter, set); g_hash_table_iter_next(&iter, &text, NULL);)
        g_ptr_array_add(texts, text);
    sort_texts(texts);
    return texts;
}

GPtrArray *text_table_values(GHashTable *table)
{
    GPtrArray *values = text_set_sorted(table);
    for (guint i = 0; i < values->len; i++)
        values->pdata[i] = g_hash_table_lookup(table, values->pdata[i]);
    return values;
}
