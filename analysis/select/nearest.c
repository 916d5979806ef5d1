#include "analysis/select/nearest.h"

#include "base/text_set.h"

#include <string.h>

enum { LONGEST_COMPARED = 64, LETTERS_AN_EDIT = 3 };

/* The fewest edits that make the pattern match some part of the text. People type "H100" for
 * "NVIDIA H100 80GB HBM3", from which the whole of "NVIDIA A10" is less far. */
static gsize edits_to_match_within(const char *pattern, const char *text)
{
    gsize length = strnlen(text, LONGEST_COMPARED), row[LONGEST_COMPARED + 1] = {0};
    for (gsize i = 0; pattern[i] && i < LONGEST_COMPARED; i++) {
        gboolean star = pattern[i] == '*';
        gsize diagonal = row[0];
        row[0] += !star;
        for (gsize j = 1; j <= length; j++) {
            gboolean same =
                pattern[i] == '?' || g_ascii_tolower(pattern[i]) == g_ascii_tolower(text[j - 1]);
            gsize replaced = diagonal + !same, skipped = MIN(row[j], row[j - 1]);
            diagonal = row[j];
            row[j] = star ? skipped : MIN(replaced, skipped + 1);
        }
    }
    gsize fewest = row[0];
    for (gsize j = 1; j <= length; j++)
        fewest = MIN(fewest, row[j]);
    return fewest;
}

typedef struct {
    const Dimension *dimension;
    ObservationPool *pool;
    GHashTable *values;
} KnownValues;

static gboolean add_values(const Observation *figure, gpointer data, GError **error G_GNUC_UNUSED)
{
    KnownValues *known = data;
    if (!dimension_takes_key(known->dimension)) {
        const char *value = dimension_value(known->dimension, NULL, figure, known->pool);
        if (value)
            g_hash_table_add(known->values, (gpointer)value);
        return TRUE;
    }
    Fields named = dimension_fields(known->dimension, figure);
    for (gsize i = 0; i < named.count; i++) {
        g_autofree char *value = field_format(named.items[i]);
        char *pair = g_strconcat(named.items[i]->name, "=", value, NULL);
        g_hash_table_add(known->values, (gpointer)pool_take_text(known->pool, pair));
    }
    return TRUE;
}

gboolean find_nearest_value(ObservationSource *source, const Dimension *dimension,
                            const char *const *patterns, const char **nearest, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    if (!source->methods->read_variety(source, add_values,
                                       &(KnownValues){dimension, source->pool, known}, error))
        return FALSE;
    g_autoptr(GPtrArray) values = text_set_sorted(known);
    gsize fewest = G_MAXSIZE;
    *nearest = NULL;
    for (guint i = 0; i < values->len; i++) {
        const char *value = values->pdata[i];
        for (const char *const *pattern = patterns; *pattern; pattern++) {
            gsize edits = edits_to_match_within(*pattern, value);
            if (edits * LETTERS_AN_EDIT > strlen(*pattern))
                continue;
            if (!*nearest || edits < fewest ||
                (edits == fewest && strlen(value) < strlen(*nearest))) {
                *nearest = value;
                fewest = edits;
            }
        }
    }
    return TRUE;
}
