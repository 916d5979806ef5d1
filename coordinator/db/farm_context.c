#include "coordinator/db/farm_context.h"

#include "coordinator/db/farm_source.h"
#include "coordinator/db/filter_json.h"

gboolean farm_read_readings(ObservationSource *source, const GPtrArray *runs, Readings *readings,
                            GError **error)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < runs->len; i++)
        g_hash_table_insert(by_id, GSIZE_TO_POINTER(((const Run *)runs->pdata[i])->id),
                            &readings[i]);
    g_autofree char *ids = db_integer_set(by_id);
    g_autoptr(DbRows) rows =
        db_select(farm_source_db(source), "load_readings", DB_ARGS(ids), error);
    while (rows && db_next(rows)) {
        g_autoptr(Arena) scratch = arena_new();
        Readings *own = g_hash_table_lookup(by_id, GSIZE_TO_POINTER(db_integer(rows, "id")));
        *own = (Readings){pool_text(source->pool, db_text(rows, "pci")),
                          pool_fields(source->pool, db_fields(rows, "start", scratch)),
                          pool_fields(source->pool, db_fields(rows, "end", scratch))};
    }
    return rows != NULL;
}

gboolean farm_read_job_states(ObservationSource *source, GHashTable *jobs, GError **error)
{
    g_autofree GStrv numbers = (GStrv)g_hash_table_get_keys_as_array(jobs, NULL);
    g_autofree char *list = g_strjoinv(",", numbers);
    g_autofree char *array = g_strconcat("{", list, "}", NULL);
    g_autoptr(DbRows) rows =
        db_select(farm_source_db(source), "list_job_states", DB_ARGS(array), error);
    while (rows && db_next(rows))
        g_hash_table_insert(jobs, (gpointer)pool_text(source->pool, db_text(rows, "id")),
                            (gpointer)pool_text(source->pool, db_text(rows, "state")));
    return rows != NULL;
}

gboolean farm_read_fleet(ObservationSource *source, const Filter *filter, GArray *cards,
                         GError **error)
{
    g_autofree char *json = filter_to_sql(filter);
    g_autoptr(DbRows) rows =
        db_select(farm_source_db(source), "list_expected_cards", DB_ARGS(json), error);
    while (rows && db_next(rows)) {
        FleetCard card = {
            .device = pool_text(source->pool, db_text(rows, "device")),
            .model = pool_text(source->pool, db_text(rows, "model")),
            .host = pool_text(source->pool, db_text(rows, "host")),
            .pci = pool_text(source->pool, db_text(rows, "pci")),
            .obstacle = pool_text(source->pool, db_text(rows, "obstacle")),
            .reason = pool_text(source->pool, db_text(rows, "reason")),
            .serial = pool_text(source->pool, db_text(rows, "serial")),
            .index = db_integer(rows, "index"),
        };
        g_array_append_val(cards, card);
    }
    return rows != NULL;
}

gboolean farm_read_slot_cards(ObservationSource *source, const Run *run, GPtrArray *devices,
                              GError **error)
{
    g_autoptr(DbRows) rows = db_select(farm_source_db(source), "list_slot_cards",
                                       DB_ARGS(run->slot, run->device), error);
    while (rows && db_next(rows))
        g_ptr_array_add(devices, (gpointer)pool_text(source->pool, db_text(rows, "device")));
    return rows != NULL;
}

gboolean farm_read_baseline(ObservationSource *source, const char *name, char **text,
                            GError **error)
{
    g_autoptr(DbRows) rows =
        db_select(farm_source_db(source), "find_baseline", DB_ARGS(name), error);
    *text = rows && db_next(rows) ? g_strdup(db_text(rows, "content")) : NULL;
    return rows != NULL;
}

gboolean farm_read_kernel(ObservationSource *source, const char *hash, Arena *arena,
                          const Pb__Kernel **kernel, GError **error)
{
    g_autoptr(DbRows) rows = db_select(farm_source_db(source), "find_kernel", DB_ARGS(hash), error);
    *kernel = NULL;
    if (!rows || !db_next(rows))
        return rows != NULL;
    *kernel = db_message(rows, "definition", arena, &pb__kernel__descriptor, error);
    return *kernel != NULL;
}
