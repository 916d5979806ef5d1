#include "analysis/outliers/subjects.h"

#include <string.h>

struct Subjects {
    Arena *arena;
    GHashTable *devices;
    GHashTable *series; /* a DeviceList under each key_of() */
};

static char *key_of(const GroupSeries *series)
{
    return g_strdup_printf("%p %s\n%s", (const void *)series->series.point,
                           series->series.metric->name, series->group);
}

static gboolean keep_family(const GroupSeries *family, gsize count, gpointer data,
                            GError **error G_GNUC_UNUSED)
{
    Subjects *subjects = data;
    for (const GroupSeries *series = family; series < family + count; series++) {
        DeviceList *kept = g_ptr_array_new();
        for (gsize i = 0; i < series->devices->len; i++) {
            const DeviceSeries *device = device_at(series->devices, i);
            g_hash_table_add(subjects->devices, (gpointer)device->device);
            if (device->runs > 0)
                g_ptr_array_add(kept, device_series_copy(subjects->arena, device));
        }
        g_hash_table_insert(subjects->series, key_of(series), kept);
    }
    return TRUE;
}

Subjects *subjects_read(ObservationSource *source, const Selection *selection, Coverage *coverage,
                        GError **error)
{
    g_autoptr(Subjects) subjects = g_new(Subjects, 1);
    *subjects = (Subjects){
        arena_new(), g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    if (!select_series(source, selection, coverage, keep_family, subjects, error))
        return NULL;
    return g_steal_pointer(&subjects);
}

void subjects_free(Subjects *subjects)
{
    g_hash_table_unref(subjects->series);
    g_hash_table_unref(subjects->devices);
    arena_free(subjects->arena);
    g_free(subjects);
}

GHashTable *subjects_devices(const Subjects *subjects)
{
    return subjects->devices;
}

static int by_uuid(gconstpointer a, gconstpointer b)
{
    return strcmp((*(DeviceSeries *const *)a)->device, (*(DeviceSeries *const *)b)->device);
}

DeviceList *subjects_among(const Subjects *subjects, const GroupSeries *peers)
{
    DeviceList *devices = g_ptr_array_new();
    for (gsize i = 0; i < peers->devices->len; i++) {
        const DeviceSeries *device = device_at(peers->devices, i);
        if (device->runs > 0 && !g_hash_table_contains(subjects->devices, device->device))
            g_ptr_array_add(devices, peers->devices->pdata[i]);
    }
    g_autofree char *key = key_of(peers);
    DeviceList *own = g_hash_table_lookup(subjects->series, key);
    if (own)
        g_ptr_array_extend(devices, own, NULL, NULL);
    g_ptr_array_sort(devices, by_uuid);
    return devices;
}
