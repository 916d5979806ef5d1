#include "analysis/compare/instructions.h"

#include "analysis/role.h"

#include <string.h>

#define COUNT_PREFIX "sass_"

typedef struct {
    CompareRow *row;
    const Observation *figure, *baseline;
} Entry;

struct InstructionDiff {
    GArray *entries;
    GPtrArray *figures; /* one copy of each */
    GHashTable *figures_by_id;
};

InstructionDiff *instruction_diff_new(void)
{
    InstructionDiff *diff = g_new(InstructionDiff, 1);
    *diff = (InstructionDiff){g_array_new(FALSE, FALSE, sizeof(Entry)),
                              g_ptr_array_new_with_free_func(g_free),
                              g_hash_table_new(g_int64_hash, g_int64_equal)};
    return diff;
}

void instruction_diff_free(InstructionDiff *diff)
{
    g_array_unref(diff->entries);
    g_hash_table_unref(diff->figures_by_id);
    g_ptr_array_unref(diff->figures);
    g_free(diff);
}

static const Observation *keep_newest(InstructionDiff *diff, const DeviceList *devices)
{
    const Observation *newest = device_at(devices, 0)->figures[0];
    Observation *copy = g_hash_table_lookup(diff->figures_by_id, &newest->id);
    if (!copy) {
        copy = g_memdup2(newest, sizeof *newest);
        g_ptr_array_add(diff->figures, copy);
        g_hash_table_insert(diff->figures_by_id, &copy->id, copy);
    }
    return copy;
}

void instruction_diff_add(InstructionDiff *diff, CompareRow *row, const Contrast *contrast)
{
    if (!is_users_kernel(row->series.point->benchmark))
        return;
    Entry entry = {row, keep_newest(diff, contrast->devices),
                   keep_newest(diff, contrast->baseline_devices)};
    g_array_append_val(diff->entries, entry);
}

static char *describe(Fields from, Fields to)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < to.count; i++) {
        const Pb__Field *now = to.items[i], *before = fields_find(from, now->name);
        if (!g_str_has_prefix(now->name, COUNT_PREFIX) || !before ||
            field_compare_values(before, now) == 0)
            continue;
        g_string_append_printf(text, "%s%s %g -> %g", text->len ? "; " : "",
                               now->name + strlen(COUNT_PREFIX), field_number(before),
                               field_number(now));
    }
    return g_string_free(text, text->len == 0);
}

gboolean instruction_diff_describe(InstructionDiff *diff, ObservationSource *source, GError **error)
{
    if (!source_add_facts(source, diff->figures, error))
        return FALSE;
    for (guint i = 0; i < diff->entries->len; i++) {
        Entry entry = g_array_index(diff->entries, Entry, i);
        entry.row->instructions =
            pool_take_text(source->pool, describe(entry.baseline->facts, entry.figure->facts));
    }
    return TRUE;
}
