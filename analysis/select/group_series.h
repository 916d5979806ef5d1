/* What a selection hands to a verdict. All of it lasts only for that call, but for what is the
 * source's pool's. */
#pragma once

#include "base/arena.h"
#include "record/observation.h"

/* One device's figures that count, for one series in one group. */
typedef struct {
    const char *device;
    gsize runs;            /* how many; it may be none */
    Observation **figures; /* the newest first */
    /* Why it has none: its newest observation, which is unsupported, failed or a tenant's figure.
     * Or a result without one since its newest figure. Otherwise NULL. */
    const Observation *gap;
} DeviceSeries;

/* An array of DeviceSeries that something else owns, in the order of their UUIDs. */
typedef GPtrArray DeviceList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceList, g_ptr_array_unref)

static inline const DeviceSeries *device_at(const DeviceList *devices, gsize index)
{
    return devices->pdata[index];
}

/* One group's devices, for one series. */
typedef struct {
    Series series; /* without the parameter that is the grouping, if one is */
    const char *group;
    const char *model; /* NULL where the groups set models against each other */
    Pb__Device__Kind kind;
    gint64 first_us; /* the time of its oldest observation, if the selection asks for that */
    DeviceList *devices;
} GroupSeries;

/* A copy that outlasts the call, with its figures and without its gap. */
DeviceSeries *device_series_copy(Arena *arena, const DeviceSeries *device);
/* Those with figures. `devices` may be NULL. */
DeviceList *devices_with_figures(const DeviceList *devices);

/* Whether it should have a figure, or a newer one, and has not. */
gboolean device_is_missing(const DeviceSeries *device);
/* "unsupported: needs sm_90", "failed: out of memory" or "tenant". */
char *device_describe_gap(const DeviceSeries *device);
/* Those of any of its figures. */
Flags device_flags(const DeviceSeries *device);
