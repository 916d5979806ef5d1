/* Whether other processes are using a card. Processes are counted, never recognised: in a container
 * NVML gives the host's process ids, or leaves out the processes of other containers, or all. Those
 * that it leaves out still show as memory in use that no listed process has. */
#include "kernels/cuda/nvml_call.h"
#include "kernels/cuda/parts.h"

/* The driver keeps a little for itself; the smallest context takes more than this. */
static const guint64 UNEXPLAINED_BYTES_ALLOWED = 64 * MiB;

/* The first form of nvmlProcessInfo_t, which alone is the same in every driver. */
typedef struct {
    unsigned pid;
    unsigned long long bytes; /* all ones if unknown */
} Process;

/* nvmlMemory_v2_t; the first form counts what the driver reserves as used. */
typedef struct {
    unsigned version;
    unsigned long long total, reserved, free, used;
} Memory;

typedef struct {
    gboolean sized;
    guint count;
    guint64 bytes;
} Processes;

static Processes list_processes(const char *function, NvmlCard *device)
{
    Process list[256];
    unsigned count = G_N_ELEMENTS(list);
    int status = NVML_STATUS(function, (NvmlCard *, unsigned *, Process *), device, &count, list);
    if (status != NVML_SUCCESS)
        return status == NVML_INSUFFICIENT_SIZE ? (Processes){FALSE, count} : (Processes){0};
    Processes found = {TRUE, count};
    for (const Process *process = list; process < list + count; process++) {
        found.sized &= process->bytes != G_MAXUINT64;
        found.bytes += process->bytes;
    }
    return found;
}

static gboolean read_used_bytes(NvmlCard *device, guint64 *used)
{
    Memory memory = {.version = sizeof memory | 2U << 24};
    gboolean known = NVML("nvmlDeviceGetMemoryInfo_v2", (NvmlCard *, Memory *), device, &memory);
    *used = memory.used;
    return known;
}

/* Memory is read before and after the processes, so that one that comes or goes between the
 * readings does not pass for a hidden one. */
static Tenants look(Arena *arena, NvmlCard *device, guint own_contexts, char **who)
{
    guint64 used_before = 0, used_after = 0;
    gboolean used_known = read_used_bytes(device, &used_before);
    Processes compute = list_processes("nvmlDeviceGetComputeRunningProcesses", device);
    if (compute.count > own_contexts) {
        guint others = compute.count - own_contexts;
        *who = arena_adopt(arena, g_strdup_printf("%u other process%s using it", others,
                                                  others == 1 ? " is" : "es are"));
        return TENANTS_PRESENT;
    }
    /* A display is no tenant, or no workstation could measure, but its memory has to add up. */
    Processes graphics = list_processes("nvmlDeviceGetGraphicsRunningProcesses", device);
    used_known &= read_used_bytes(device, &used_after);
    if (!used_known || compute.count < own_contexts || (compute.count && !compute.sized) ||
        (graphics.count && !graphics.sized))
        return TENANTS_UNKNOWN;

    guint64 used = MIN(used_before, used_after), explained = compute.bytes + graphics.bytes;
    if (used <= explained + UNEXPLAINED_BYTES_ALLOWED)
        return TENANTS_NONE;
    *who = arena_strdup(arena, "a process that cannot be seen from here holds memory on it");
    return TENANTS_PRESENT;
}

Tenants tenants_find(Arena *arena, const char *uuid, gboolean has_context, char **who)
{
    NvmlCard *device = nvml_find_device(uuid);
    return device ? look(arena, device, has_context, who) : TENANTS_UNKNOWN;
}
