/* The host link as it is under load. An idle card may train it down to save power. */
#include "base/fields.h"
#include "kernels/cuda/parts.h"

enum { TRAINING_BUDGET_US = 300000 };

typedef struct {
    unsigned generation, lanes; /* 0 if unknown */
} PcieLink;

static PcieLink read_link(NvmlCard *card)
{
    PcieLink link = {0};
    nvml_read_number("nvmlDeviceGetCurrPcieLinkGeneration", card, &link.generation);
    nvml_read_number("nvmlDeviceGetCurrPcieLinkWidth", card, &link.lanes);
    return link;
}

static gboolean is_below_maximum(PcieLink link, const Pb__Device *device)
{
    Fields properties = FIELDS_OF(device, properties);
    double generation = field_number(fields_find(properties, "pcie_max_generation"));
    double lanes = field_number(fields_find(properties, "pcie_max_lanes"));
    return (link.generation && link.generation < generation) || (link.lanes && link.lanes < lanes);
}

gboolean pcie_describe_under_load(Arena *arena, const CudaCard *card, GError **error)
{
    /* A link that stayed low in the last run is not waited for again. */
    static PcieLink settled;
    gint64 deadline_us = g_get_monotonic_time() + TRAINING_BUDGET_US;
    PcieLink link;
    gboolean in_time;
    do {
        /* Before the reading, so that the last one comes after the link has had all its time. */
        in_time = g_get_monotonic_time() < deadline_us;
        if (!timing_await_steady_clock(error))
            return FALSE;
        link = read_link(card->nvml);
        if (link.generation == settled.generation && link.lanes == settled.lanes)
            break;
    } while (is_below_maximum(link, card->device) && in_time);
    settled = link;
    if (link.generation)
        ARENA_APPEND(arena, card->device, properties,
                     field_new_integer(arena, "pcie_generation", link.generation));
    if (link.lanes)
        ARENA_APPEND(arena, card->device, properties,
                     field_new_integer(arena, "pcie_lanes", link.lanes));
    return TRUE;
}
