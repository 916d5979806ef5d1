#include "analysis/select/group_series.h"

DeviceSeries *device_series_copy(Arena *arena, const DeviceSeries *device)
{
    DeviceSeries *copy = arena_alloc(arena, sizeof *copy);
    Observation *figures = arena_alloc(arena, device->runs * sizeof *figures);
    *copy = (DeviceSeries){device->device, device->runs,
                           arena_alloc(arena, device->runs * sizeof(Observation *))};
    for (gsize run = 0; run < device->runs; run++) {
        figures[run] = *device->figures[run];
        copy->figures[run] = &figures[run];
    }
    return copy;
}

DeviceList *devices_with_figures(const DeviceList *devices)
{
    DeviceList *measured = g_ptr_array_sized_new(devices ? devices->len : 0);
    for (gsize i = 0; devices && i < devices->len; i++)
        if (device_at(devices, i)->runs > 0)
            g_ptr_array_add(measured, devices->pdata[i]);
    return measured;
}

gboolean device_is_missing(const DeviceSeries *device)
{
    return device->gap && (device->gap->status != UNSUPPORTED || device->runs > 0);
}

char *device_describe_gap(const DeviceSeries *device)
{
    static const char *const CAUSES[] = {
        [MEASURED] = "tenant", [UNSUPPORTED] = "unsupported", [FAILED] = "failed"};
    const char *reason = device->gap->reason;
    return g_strjoin(": ", CAUSES[device->gap->status], reason && *reason ? reason : NULL, NULL);
}

Flags device_flags(const DeviceSeries *device)
{
    Flags flags = 0;
    for (gsize i = 0; i < device->runs; i++)
        flags |= observation_flags(device->figures[i]);
    return flags;
}
