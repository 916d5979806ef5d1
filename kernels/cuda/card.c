#include "kernels/cuda/card.h"

#include <string.h>

static int attribute(const CudaCard *card, CUdevice_attribute which)
{
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, card->handle);
    return value;
}

#define ATTRIBUTE(card, name) attribute(card, CU_DEVICE_ATTRIBUTE_##name)

static gboolean is_slice(Arena *arena, const CudaCard *card, const char *model, const char *uuid)
{
    const char *whole_card = nvml_card_uuid(arena, card->nvml);
    return whole_card ? !g_str_equal(whole_card, uuid) : strstr(model, " MIG ") != NULL;
}

/* A slice must never be pooled with whole cards, and not every driver tells them apart by name. */
static char *name_model(Arena *arena, const CudaCard *card, const char *model)
{
    if (!g_str_has_prefix(card->device->uuid, "MIG") || strstr(model, " MIG "))
        return wire_text(arena, model);
    const char *slice = nvml_device_name(arena, nvml_find_device(card->device->uuid));
    g_autofree char *by_size =
        g_strdup_printf("%s MIG %d SMs", model, ATTRIBUTE(card, MULTIPROCESSOR_COUNT));
    return wire_text(arena, slice && strstr(slice, " MIG ") ? slice : by_size);
}

/* As nvidia-smi writes it and CUDA_VISIBLE_DEVICES takes it. */
static char *format_uuid(Arena *arena, const CudaCard *card, const char *model, const CUuuid *uuid)
{
    GString *text = g_string_new("GPU");
    for (int i = 0; i < 16; i++)
        g_string_append_printf(text, "%s%02x",
                               i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                               (guint8)uuid->bytes[i]);
    if (is_slice(arena, card, model, text->str))
        g_string_overwrite(text, 0, "MIG");
    return arena_adopt(arena, g_string_free(text, FALSE));
}

static double read_pin_rate(const CudaCard *card)
{
    /* What an integrated GPU gives as its memory's clock is the transfer rate on GB10, and the
     * GPU's own clock on Orin. */
    if (ATTRIBUTE(card, INTEGRATED))
        return 0;
    /* The clock is in kHz, and each cycle makes two transfers. */
    return 2e3 * ATTRIBUTE(card, MEMORY_CLOCK_RATE) *
           (ATTRIBUTE(card, GLOBAL_MEMORY_BUS_WIDTH) / 8.0) / 1e9;
}

static void read_limits(CudaCard *card, gsize memory_bytes)
{
    GpuInfo *info = &card->info;
    info->card_arch =
        10 * ATTRIBUTE(card, COMPUTE_CAPABILITY_MAJOR) + ATTRIBUTE(card, COMPUTE_CAPABILITY_MINOR);
    info->peak_ghz = ATTRIBUTE(card, CLOCK_RATE) / 1e6;
    info->sm_count = ATTRIBUTE(card, MULTIPROCESSOR_COUNT);
    info->max_threads_per_sm = ATTRIBUTE(card, MAX_THREADS_PER_MULTIPROCESSOR);
    info->max_blocks_per_sm = ATTRIBUTE(card, MAX_BLOCKS_PER_MULTIPROCESSOR);
    info->shared_per_sm = ATTRIBUTE(card, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    info->max_shared_per_block = ATTRIBUTE(card, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    info->l2_bytes = ATTRIBUTE(card, L2_CACHE_SIZE);
    for (info->stream_bytes = MAX_BUFFER_MIB * MiB; info->stream_bytes > memory_bytes / 4;)
        info->stream_bytes /= 2;
    info->integrated = ATTRIBUTE(card, INTEGRATED);
    info->pin_rate = read_pin_rate(card);
}

static void add_properties(Arena *arena, const CudaCard *card, const char *pci, gsize memory_bytes)
{
    const GpuInfo *info = &card->info;
    Pb__Field *properties[] = {
        field_new_text(arena, "pci", pci),
        field_new_text(arena, "ecc", ATTRIBUTE(card, ECC_ENABLED) ? "on" : "off"),
        field_new_integer(arena, "sm_count", info->sm_count),
        field_new_integer(arena, "max_threads_per_sm", info->max_threads_per_sm),
        field_new_integer(arena, "shared_bytes_per_sm", (gint64)info->shared_per_sm),
        field_new_integer(arena, "l2_bytes", (gint64)info->l2_bytes),
        field_new_integer(arena, "memory_bytes", (gint64)memory_bytes),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(properties); i++)
        ARENA_APPEND(arena, card->device, properties, properties[i]);
    if (info->pin_rate > 0)
        ARENA_APPEND(arena, card->device, properties,
                     field_new_real(arena, "pin_rate_gbps", figure_round(info->pin_rate)));
    if (card->uses_mps)
        ARENA_APPEND(arena, card->device, properties, field_new_text(arena, "mps", "on"));
    nvml_add_properties(arena, card->nvml, card->device);
}

CudaCard *card_describe(Arena *arena, int ordinal, GError **error)
{
    CudaCard *card = arena_alloc(arena, sizeof *card);
    char model[200] = "", pci[32] = "";
    CUuuid uuid;
    gsize memory_bytes = 0;
    if (!CUDA(error, cuDeviceGet, &card->handle, ordinal) ||
        !CUDA(error, cuDeviceGetName, model, sizeof model, card->handle) ||
        !CUDA(error, cuDeviceGetUuid_v2, &uuid, card->handle) ||
        !CUDA(error, cuDeviceGetPCIBusId, pci, sizeof pci, card->handle) ||
        !CUDA(error, cuDeviceTotalMem_v2, &memory_bytes, card->handle))
        return NULL;

    /* Never by index: NVML numbers cards its own way, and ignores CUDA_VISIBLE_DEVICES. */
    card->nvml = nvml_find_card(pci);
    card->compute_mode = ATTRIBUTE(card, COMPUTE_MODE);
    card->uses_mps = ATTRIBUTE(card, MPS_ENABLED);
    Pb__Device *device = card->device = wire_new(arena, &pb__device__descriptor);
    device->kind = ON_GPU;
    device->uuid = format_uuid(arena, card, model, &uuid);
    device->model = name_model(arena, card, model);
    device->driver = nvml_driver_version(arena);
    read_limits(card, memory_bytes);
    device->arch = arena_adopt(arena, g_strdup_printf("sm_%d", card->info.card_arch));
    add_properties(arena, card, pci, memory_bytes);
    return card;
}

void card_offer(Arena *arena, const CudaCard *card, Pb__Inventory *inventory)
{
    Pb__Nameplate *plate = wire_new(arena, &pb__nameplate__descriptor);
    plate->uuid = card->device->uuid;
    plate->has_index = nvml_read_number("nvmlDeviceGetIndex", card->nvml, &plate->index);
    plate->serial = nvml_read_text(arena, "nvmlDeviceGetSerial", card->nvml);
    ARENA_APPEND(arena, inventory, devices, card->device);
    ARENA_APPEND(arena, inventory, nameplates, plate);
}
