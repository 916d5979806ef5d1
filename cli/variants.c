#include "cli/variants.h"

#include "base/error.h"
#include "base/files.h"
#include "base/wire.h"
#include "catalogue/code.h"
#include "record/memory_source.h"
#include "record/result_file.h"

typedef struct {
    Arena *arena;
    const Filter *filter;
    GHashTable *waiting; /* Pb__Codes by their ids; NULL for those that have been taken */
    GArray *variants;
} Search;

static gboolean passes(const Filter *filter, const Pb__Run *run, const Pb__Result *result)
{
    g_autoptr(ObservationSource) alone = memory_source_new();
    memory_source_add(alone, run, result, NULL);
    const GArray *figures = memory_source_observations(alone);
    for (guint i = 0; i < figures->len; i++)
        if (filter_passes(filter, &g_array_index(figures, Observation, i), alone->pool))
            return TRUE;
    return FALSE;
}

static gboolean visit(const Pb__Run *run, const Pb__Result *result, gsize line G_GNUC_UNUSED,
                      gpointer data, GError **error G_GNUC_UNUSED)
{
    Search *search = data;
    const char *id = result ? code_id_of(result) : NULL;
    if (!id)
        return TRUE;
    if (result->code && !g_hash_table_contains(search->waiting, id))
        g_hash_table_insert(search->waiting, g_strdup(id),
                            wire_copy(search->arena, &result->code->base));
    const Pb__Code *code = g_hash_table_lookup(search->waiting, id);
    if (code && passes(search->filter, run, result)) {
        KeptVariant variant = {arena_strdup(search->arena, run->device->model),
                               wire_copy(search->arena, &result->base), code};
        g_array_append_val(search->variants, variant);
        g_hash_table_insert(search->waiting, g_strdup(id), NULL);
    }
    return TRUE;
}

GArray *variants_in_file(Arena *arena, const char *path, const Filter *filter, GError **error)
{
    g_autoptr(FILE) file = open_input(path, error);
    g_autoptr(GHashTable) waiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(KeptVariant));
    if (!file ||
        !result_file_read(file, path, visit, &(Search){arena, filter, waiting, variants}, error))
        return NULL;
    if (variants->len > 0)
        return g_steal_pointer(&variants);
    fail(error, ERROR_INPUT, "%s has no cubin of a user's kernel%s", path,
         g_hash_table_size(waiting) > 0 ? " that passes the filters" : "");
    return NULL;
}
