/* Sets of text, as hash tables that do not own it. */
#pragma once

#include <glib.h>

GHashTable *text_set_new(void);
/* Also for tables with text for keys. */
void text_set_add_all(GHashTable *set, GHashTable *more);
/* In the order of strcmp(). */
void sort_texts(GPtrArray *texts);
/* The keys of a set, or of any table with text for keys, in that order. */
GPtrArray *text_set_sorted(GHashTable *set);
/* The values of such a table, in that order of its keys. */
GPtrArray *text_table_values(GHashTable *table);
