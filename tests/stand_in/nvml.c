/* A handle is the device's UUID. NVML ignores CUDA_VISIBLE_DEVICES, and has the file's order. */
#include "base/units.h"
#include "tests/stand_in/world.h"

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, INVALID_ARGUMENT = 2 };
enum { OWN_PID = 1, MPS_SERVER_PID, FIRST_OTHER_PID };
/* As on an H100, where the server leaves 8 MiB more in use than it is listed with. */
static const unsigned long long PROCESS_BYTES = 500 * MiB, MPS_SERVER_BYTES = 66 * MiB,
                                MPS_SERVER_USES_BYTES = 74 * MiB;

typedef struct {
    unsigned pid;
    unsigned long long bytes;
} Process;

#define ANSWER(assignment)                                                                         \
    (world_lists(DRIVER, "nvml_lacks", __func__) ? NOT_SUPPORTED : ((assignment), SUCCESS))

int nvmlInit_v2(void)
{
    return ANSWER((void)0);
}

int nvmlSystemGetDriverVersion(char *text, unsigned size)
{
    return ANSWER(g_strlcpy(text, world_text(DRIVER, "version"), size));
}

static const char *card_at(unsigned index)
{
    const char *device;
    for (int i = 0; (device = world_device(i)) && (world_text(device, "card") || index-- > 0);
         i++) {
    }
    return device;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    unsigned cards = 0;
    while (card_at(cards))
        cards++;
    return ANSWER(*count = cards);
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const char **card)
{
    return ANSWER(*card = card_at(index));
}

int nvmlDeviceGetIndex(const char *card, unsigned *index)
{
    for (*index = 0; card_at(*index) && card_at(*index) != card;)
        ++*index;
    return card_at(*index) && world_number(DRIVER, "tells_index") ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, const char **card)
{
    for (unsigned i = 0; (*card = card_at(i)); i++)
        if (g_str_equal(world_text(*card, "pci"), address))
            return SUCCESS;
    return NOT_FOUND;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, const char **device)
{
    *device = g_intern_string(uuid);
    return world_text(uuid, "pci") ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetMigMode(const char *card, unsigned *mode, unsigned *pending)
{
    return ANSWER(*mode = *pending = world_slice(card, 0) != NULL);
}

int nvmlDeviceGetMaxMigDeviceCount(const char *card, unsigned *count)
{
    return ANSWER(*count = 7);
}

int nvmlDeviceGetMigDeviceHandleByIndex(const char *card, unsigned index, const char **slice)
{
    *slice = world_slice(card, (int)index);
    return *slice ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetUUID(const char *device, char *text, unsigned size)
{
    return ANSWER(g_strlcpy(text, device, size));
}

int nvmlDeviceGetName(const char *device, char *text, unsigned size)
{
    return ANSWER(g_strlcpy(text, world_text(device, "name"), size));
}

int nvmlDeviceGetEnforcedPowerLimit(const char *card, unsigned *milliwatts)
{
    return ANSWER(*milliwatts = 1000 * world_number(card, "power_limit"));
}

int nvmlDeviceGetTemperature(const char *card, int sensor, unsigned *degrees)
{
    return ANSWER(*degrees = world_number(card, "temperature"));
}

/* Only under its name from before driver 535. */
int nvmlDeviceGetCurrentClocksThrottleReasons(const char *card, unsigned long long *reasons)
{
    return ANSWER(*reasons = world_number(card, "throttling"));
}

static int tenants_on(const char *device)
{
    return points_begun >= world_number(device, "tenants_in_point")
               ? world_number(device, "tenants")
               : 0;
}

static void list_others(int processes, unsigned *count, Process *entries)
{
    for (int i = 0; i < processes && !world_lists(DRIVER, "nvml_hides", "others"); i++)
        entries[(*count)++] = (Process){FIRST_OTHER_PID + i, PROCESS_BYTES};
}

static void list_contexts(const char *device, unsigned *count, Process *entries)
{
    *count = 0;
    if (context_on == device && !world_lists(DRIVER, "nvml_hides", "own"))
        entries[(*count)++] = (Process){OWN_PID, PROCESS_BYTES};
    list_others(tenants_on(device), count, entries);
}

int nvmlDeviceGetComputeRunningProcesses(const char *device, unsigned *count, Process *entries)
{
    list_contexts(device, count, entries);
    if (world_number(device, "through_mps") && world_lists(DRIVER, "nvml_hides", "clients"))
        *count = 0;
    if (world_number(device, "mps_server") && !world_lists(DRIVER, "nvml_hides", "others"))
        entries[(*count)++] = (Process){MPS_SERVER_PID, MPS_SERVER_BYTES};
    return ANSWER((void)0);
}

/* With a client that has started CUDA, and has no context on this card. */
int nvmlDeviceGetMPSComputeRunningProcesses(const char *device, unsigned *count, Process *entries)
{
    *count = 0;
    if (world_number(device, "through_mps")) {
        list_contexts(device, count, entries);
        entries[(*count)++] = (Process){G_MAXINT, 0};
    }
    return ANSWER((void)0);
}

int nvmlDeviceGetGraphicsRunningProcesses(const char *device, unsigned *count, Process *entries)
{
    for (*count = 0; (int)*count < world_number(device, "displays"); ++*count)
        entries[*count] = (Process){G_MAXINT, PROCESS_BYTES};
    return ANSWER((void)0);
}

int nvmlSystemGetProcessName(unsigned pid, char *name, unsigned size)
{
    if (world_lists(DRIVER, "nvml_hides", "names"))
        return NOT_FOUND;
    return ANSWER(
        g_strlcpy(name, pid == MPS_SERVER_PID ? "nvidia-cuda-mps-server" : "a.out", size));
}

int nvmlDeviceGetMemoryInfo_v2(const char *device, unsigned long long *fields)
{
    enum { USED = 4 };
    if (world_number(device, "integrated"))
        return NOT_SUPPORTED;
    int processes = (context_on == device) + tenants_on(device) + world_number(device, "displays");
    return ANSWER(fields[USED] = world_number(device, "idle_mib") * (unsigned long long)MiB +
                                 world_number(device, "mps_server") * MPS_SERVER_USES_BYTES +
                                 processes * PROCESS_BYTES);
}

int nvmlDeviceGetUtilizationRates(const char *device, unsigned *percent)
{
    static int readings;
    if (world_text(device, "card"))
        return NOT_SUPPORTED;
    gboolean busy = readings++ < world_number(device, "busy_readings");
    return ANSWER(*percent = busy ? 100 : 0);
}

int nvmlDeviceGetNumaNodeId(const char *device, unsigned *node)
{
    return world_number(device, "numa_node") ? ANSWER(*node = world_number(device, "numa_node"))
                                             : NOT_SUPPORTED;
}

int nvmlDeviceGetAttributes_v2(const char *device, unsigned *fields)
{
    enum { GPU_INSTANCE_SLICES = 6 };
    if (!world_text(device, "card"))
        return INVALID_ARGUMENT;
    return ANSWER(fields[GPU_INSTANCE_SLICES] = world_number(device, "sevenths"));
}
