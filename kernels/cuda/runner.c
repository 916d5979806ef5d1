/* gpufarm-runner-cuda: the harness, on an NVIDIA GPU. */
#include "base/error.h"
#include "kernels/cuda/parts.h"
#include "kernels/cuda/readings.h"
#include "kernels/cuda/tenants.h"
#include "kernels/user/compile.h"
#include "kernels/user/measure.h"

#include <string.h>

#define HOST_BENCHMARK(family, name)
#define GPU_BENCHMARK(family, name)                                                                \
    extern const Benchmark family##_##name;                                                        \
    void family##_##name##_measure(Trial *trial);
#include "kernels/benchmarks.def"
#undef GPU_BENCHMARK

static const BenchmarkEntry ENTRIES[] = {
#define GPU_BENCHMARK(family, name)                                                                \
    {&family##_##name, family##_##name##_measure, #family "_" #name},
#include "kernels/benchmarks.def"
    {0},
};

static GpuInfo info;
static NvmlCard *nvml_card;
static gboolean driver_is_open, trial_is_load;

const GpuInfo *gpu_info(void)
{
    return &info;
}

static void add_note(Arena *arena, Pb__Inventory *inventory, const char *what, GError **error)
{
    if (error_code(*error) != ERROR_NOT_FOUND || nvml_count_cards() > 0)
        inventory->has_incomplete = inventory->incomplete = TRUE;
    fail_in(error, "%s", what);
    ARENA_APPEND(arena, inventory, notes, wire_text(arena, (*error)->message));
    g_clear_error(error);
}

/* Where there is a MIG slice, CUDA shows a process only some of the devices that it may use. */
static void list_hidden_devices(Arena *arena, Pb__Inventory *inventory)
{
    const char *visible = g_getenv("CUDA_VISIBLE_DEVICES");
    if (!visible) {
        g_autoptr(GPtrArray) uuids = nvml_list_devices_if_sliced(arena);
        for (guint i = 0; i < uuids->len; i++)
            ARENA_APPEND(arena, inventory, hidden_devices, uuids->pdata[i]);
    } else if (strstr(visible, "MIG-")) {
        g_auto(GStrv) entries = g_strsplit(visible, ",", -1);
        /* To CUDA, an entry such as -1 masks all that follow it. */
        for (GStrv entry = entries; *entry && g_ascii_isalnum(**entry); entry++)
            ARENA_APPEND(arena, inventory, hidden_devices, wire_text(arena, *entry));
    }
}

static void discover(Arena *arena, const Pb__RunnerRequest *request, Pb__Inventory *inventory)
{
    if (request->device)
        g_setenv("CUDA_VISIBLE_DEVICES", request->device, TRUE);
    else
        list_hidden_devices(arena, inventory);
    if (request->allow_kernels && !request->device)
        user_kernel_offer(arena, inventory);
    if (inventory->n_hidden_devices > 0)
        return;
    GError *error = NULL;
    int count = 0;
    if (!driver_open(&error) || !CUDA(&error, cuDeviceGetCount, &count))
        add_note(arena, inventory, request->device ? "a GPU is not offered" : "no GPU is offered",
                 &error);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        const CudaCard *card = card_describe(arena, ordinal, &error);
        if (card)
            card_offer(arena, card, inventory);
        else
            add_note(arena, inventory, "a GPU is not offered", &error);
    }
    /* With one card in sight, the driver is as find_card() would open it. */
    driver_is_open = request->may_stay && count == 1 && inventory->n_devices == 1;
    inventory->has_stays = inventory->stays = driver_is_open;
}

static gboolean find_sm_ids(GError **error)
{
    guint8 present[MAX_SM_IDS];
    CUdeviceptr marks;
    GpuShape everywhere = {info.sm_count * info.max_blocks_per_sm, WARP};
    if (!CUDA(error, cuMemAlloc_v2, &marks, sizeof present) ||
        !CUDA(error, cuMemsetD8_v2, marks, 0, sizeof present) ||
        !launch_harness_kernel("roll_call", everywhere, ARGS(marks), error) ||
        !CUDA(error, cuMemcpyDtoH_v2, present, marks, sizeof present))
        return FALSE;
    guint found = 0;
    for (guint id = 0; id < MAX_SM_IDS; id++)
        if (present[id])
            info.sm_ids[found++] = id;
    return found >= info.sm_count ||
           fail(error, ERROR_FAILED, "only %u of the card's %u SMs ran a block", found,
                info.sm_count);
}

/* Anew for each run, since the card's settings may have changed. */
static const CudaCard *find_card(Arena *arena, const char *uuid, GError **error)
{
    if (!driver_is_open) {
        /* The UUID came from discovery, under the variable's first value. Narrowing it keeps the
         * driver off every other card. */
        g_setenv("CUDA_VISIBLE_DEVICES", uuid, TRUE);
        driver_is_open = driver_open(error);
        if (!driver_is_open)
            return NULL;
    }
    const CudaCard *card = card_describe(arena, 0, error);
    if (!card || g_str_equal(card->device->uuid, uuid))
        return card;
    fail(error, ERROR_FAILED, "asked for %s, the driver gave %s", uuid, card->device->uuid);
    return NULL;
}

/* What all the runs of this process share. */
static gboolean set_up_harness(const CudaCard *card, GError **error)
{
    if (!launch_open(error))
        return FALSE;
    nvml_card = card->nvml;
    memory_open(card->nvml);
    info = card->info;
    info.arch = launch_code_arch();
    return find_sm_ids(error) && timing_open(card->nvml, error);
}

static gboolean open_card(Arena *arena, const Pb__RunnerRequest *request,
                          const BenchmarkEntry *entry, Pb__Run *run, GError **error)
{
    gboolean is_first_run = !context_is_open();
    const CudaCard *card = find_card(arena, request->device, error);
    if (!card || !context_open(card, request->share, error))
        return FALSE;
    if (is_first_run && !set_up_harness(card, error))
        return FALSE;
    if (entry && !launch_load_benchmark(arena, entry->source_name, run, error))
        return FALSE;
    run->device = card->device;
    run->toolkit = TOOLKIT_VERSION;
    if (entry && entry->benchmark->kernel)
        user_kernel_sign(arena, run);
    if (!pcie_describe_under_load(arena, card, error))
        return FALSE;
    Fields readings = readings_at_start(arena, nvml_card);
    if (readings.count > 0) {
        run->readings = wire_new(arena, &pb__readings__descriptor);
        run->readings->start = readings.items;
        run->readings->n_start = readings.count;
    }
    return TRUE;
}

static gboolean close_card(Arena *arena, gboolean failed, Pb__RunEnd *end)
{
    Fields readings = readings_at_end(arena, nvml_card, failed);
    end->readings = readings.items;
    end->n_readings = readings.count;
    return !failed && launch_unload_benchmark() && memory_end_run();
}

static void begin_trial(Trial *trial, const Benchmark *benchmark)
{
    trial_is_load = benchmark->is_load;
    /* A user's kernel is compiled for the card itself, and ours for its generation. */
    if (benchmark->min_arch > (benchmark->kernel ? info.card_arch : info.arch))
        trial_unsupported(trial, "%s needs sm_%d or newer", benchmark->name, benchmark->min_arch);
}

static gboolean end_trial(Trial *trial, Arena *arena, Pb__Telemetry **telemetry, GError **error)
{
    *telemetry = timing_end_trial(arena);
    memory_end_trial();
    if (trial_is_load)
        timing_await_recovery(trial);
    /* After a fault in a kernel every call fails, for the rest of the process. */
    CUresult state = driver.cuStreamSynchronize(NULL);
    driver_check_trial(trial, state, "a kernel");
    return driver_check_host(error) && driver_check(state, "a kernel", error);
}

static Tenants find_tenants(Arena *arena, const char *uuid, char **who)
{
    return tenants_find(arena, uuid, context_is_open(), who);
}

int main(void)
{
    static const Backend BACKEND = {ENTRIES,     0.0025,     discover,     open_card,
                                    begin_trial, end_trial,  find_tenants, user_kernel_adopt,
                                    close_card,  code_attach};
    return harness_serve(&BACKEND, "gpufarm-runner-cuda");
}
