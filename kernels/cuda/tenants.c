/* Our own process is never recognised, only counted: in a container
 * NVML gives the host's process ids, or leaves out the processes of other containers, or all. Those
 * that it leaves out still show as memory in use that no listed process has. */
#include "kernels/cuda/tenants.h"

#include "kernels/cuda/nvml.h"
#include "kernels/cuda/nvml_call.h"

#include <string.h>
#include <unistd.h>

/* What the driver holds of an idle card; the smallest context takes more. Of a MIG slice it holds
 * up to 36 MiB for each seventh of the card, and a context there takes at least 60. */
static const guint64 IDLE_CARD_BYTES = 64 * MiB, IDLE_BYTES_A_SEVENTH = 48 * MiB;
/* An idle MPS server has 25 to 66 MiB. */
static const guint64 MPS_SERVER_BYTES = 80 * MiB;
static const guint64 UNKNOWN_BYTES = G_MAXUINT64;

enum { MAX_PROCESSES = 256, MOST_NAMED = 3 };
/* NVML averages the utilisation over up to a second. */
enum { UTILISATION_READINGS = 30, UTILISATION_PAUSE_US = 50000 };

/* The first form of nvmlProcessInfo_t, which alone is the same in every driver. */
typedef struct {
    unsigned pid;
    unsigned long long bytes;
} Process;

typedef struct {
    unsigned count;
    Process entries[MAX_PROCESSES];
} ProcessList;

/* What NVML's lists come to. */
typedef struct {
    guint contexts;      /* ours too, but no MPS server's */
    guint maybe_servers; /* without a name, and as small as an MPS server */
    guint displays;
    guint64 bytes;   /* of all of them */
    GString *others; /* "python (pid 4242)", for the first few of those that are counted next */
    guint named;     /* contexts with another process id than ours */
} Census;

static ProcessList list_processes(const char *function, NvmlCard *device)
{
    ProcessList list = {.count = MAX_PROCESSES};
    int status = NVML_STATUS(function, (NvmlCard *, unsigned *, Process *), device, &list.count,
                             list.entries);
    gboolean counted = status == NVML_SUCCESS || status == NVML_INSUFFICIENT_SIZE;
    list.count = counted ? MIN(list.count, MAX_PROCESSES) : 0;
    for (guint i = 0; status == NVML_INSUFFICIENT_SIZE && i < list.count; i++)
        list.entries[i].bytes = UNKNOWN_BYTES;
    return list;
}

static gboolean is_listed(const ProcessList *list, const Process *process)
{
    for (guint i = 0; i < list->count; i++)
        if (list->entries[i].pid == process->pid)
            return TRUE;
    return FALSE;
}

static void add_bytes(Census *census, const Process *process)
{
    if (!g_uint64_checked_add(&census->bytes, census->bytes, process->bytes))
        census->bytes = UNKNOWN_BYTES;
}

static void add_context(Census *census, const Process *process, const char *name)
{
    census->contexts++;
    if (process->pid == (unsigned)getpid() || census->named++ >= MOST_NAMED)
        return;
    const char *slash = strrchr(name, '/');
    g_string_append_printf(census->others, *name ? "%s%s (pid %u)" : "%s%spid %u",
                           census->others->len ? ", " : ": ", slash ? slash + 1 : name,
                           process->pid);
}

/* An MPS server outlasts its clients, and runs nothing of its own. */
static void add_compute_process(Census *census, const Process *process)
{
    char name[256] = "";
    gboolean named = NVML("nvmlSystemGetProcessName", (unsigned, char *, unsigned), process->pid,
                          name, sizeof name);
    add_bytes(census, process);
    if (!named && process->bytes <= MPS_SERVER_BYTES)
        census->maybe_servers++;
    else if (!g_str_has_suffix(name, "nvidia-cuda-mps-server"))
        add_context(census, process, name);
}

static Census take_census(NvmlCard *device, GString *others)
{
    ProcessList compute = list_processes("nvmlDeviceGetComputeRunningProcesses", device);
    ProcessList clients = list_processes("nvmlDeviceGetMPSComputeRunningProcesses", device);
    ProcessList graphics = list_processes("nvmlDeviceGetGraphicsRunningProcesses", device);
    Census census = {.displays = graphics.count, .others = others};
    for (guint i = 0; i < compute.count; i++)
        add_compute_process(&census, &compute.entries[i]);
    /* A client of MPS may be in both lists, and has no memory until it makes a context. */
    for (guint i = 0; i < clients.count; i++)
        if (clients.entries[i].bytes > 0 && !is_listed(&compute, &clients.entries[i]))
            add_compute_process(&census, &clients.entries[i]);
    /* A display is no tenant, or no workstation could measure, but its memory has to add up. */
    for (guint i = 0; i < graphics.count; i++)
        add_bytes(&census, &graphics.entries[i]);
    return census;
}

/* An integrated GPU has no memory of its own to tell of. */
static guint64 read_used_bytes(NvmlCard *device)
{
    /* nvmlMemory_v2_t; the first form counts what the driver reserves as used. */
    struct {
        unsigned version;
        unsigned long long total, reserved, free, used;
    } memory = {.version = sizeof memory | 2U << 24};
    gboolean known = NVML("nvmlDeviceGetMemoryInfo_v2", (NvmlCard *, void *), device, &memory);
    return known ? memory.used : UNKNOWN_BYTES;
}

static guint64 bytes_used_when_idle(NvmlCard *device, const char *uuid)
{
    if (!g_str_has_prefix(uuid, "MIG"))
        return IDLE_CARD_BYTES;
    /* nvmlDeviceAttributes_t */
    struct {
        unsigned sms, engines[5], sevenths, compute_sevenths;
        unsigned long long memory_mib;
    } slice = {.sevenths = 7};
    (void)NVML("nvmlDeviceGetAttributes_v2", (NvmlCard *, void *), device, &slice);
    return MAX(IDLE_CARD_BYTES, slice.sevenths * IDLE_BYTES_A_SEVENTH);
}

/* Where a card's memory is a NUMA node, Linux keeps the pages of processes that have ended, and may
 * cache files there. Older drivers cannot be asked, nor can a slice, so the name counts too. */
static gboolean memory_is_numa_node(Arena *arena, NvmlCard *device)
{
    unsigned node = 0;
    if (NVML("nvmlDeviceGetNumaNodeId", (NvmlCard *, unsigned *), device, &node))
        return TRUE;
    const char *name = nvml_device_name(arena, device);
    return name && g_regex_match_simple("\\bG[HB][23]00\\b", name, 0, 0);
}

/* Waits out the reading that the runner before this one has left. */
static gboolean stays_busy(NvmlCard *device)
{
    for (int reading = 0; reading < UTILISATION_READINGS; reading++) {
        struct {
            unsigned kernels, memory;
        } percent = {0};
        (void)NVML("nvmlDeviceGetUtilizationRates", (NvmlCard *, void *), device, &percent);
        if (percent.kernels == 0)
            return FALSE;
        g_usleep(UTILISATION_PAUSE_US);
    }
    return TRUE;
}

/* Linux gives the host's own namespace of process ids this number. */
static gboolean sees_every_process(void)
{
    g_autofree char *namespace = g_file_read_link("/proc/self/ns/pid", NULL);
    return g_strcmp0(namespace, "pid:[4026531836]") == 0;
}

static Tenants present(Arena *arena, char **who, const char *description)
{
    *who = wire_text(arena, description);
    return TENANTS_PRESENT;
}

Tenants tenants_find(Arena *arena, const char *uuid, gboolean has_context, char **who)
{
    NvmlCard *device = nvml_find_device(uuid);
    if (!device)
        return TENANTS_UNKNOWN;
    /* Memory is read before and after the processes, so that one that comes or goes between the
     * readings does not pass for a hidden one. */
    guint64 used_before = read_used_bytes(device);
    g_autoptr(GString) names = g_string_new(NULL);
    Census census = take_census(device, names);
    guint64 used_after = read_used_bytes(device), used = MIN(used_before, used_after);

    guint own = has_context ? 1 : 0;
    if (census.contexts > own) {
        guint others = census.contexts - own;
        /* In a container, one of the names may be our own. */
        g_autofree char *count =
            g_strdup_printf("%u other process%s using it%s", others, others == 1 ? " is" : "es are",
                            census.named == others ? names->str : "");
        return present(arena, who, count);
    }
    guint listed = census.contexts + census.maybe_servers;
    if (listed < own)
        return TENANTS_UNKNOWN;

    gboolean sized = used != UNKNOWN_BYTES && census.bytes != UNKNOWN_BYTES;
    guint64 explained = census.bytes + bytes_used_when_idle(device, uuid);
    if (sized && used <= explained && listed == own)
        return TENANTS_NONE;
    if (sized && used > explained + MPS_SERVER_BYTES && !memory_is_numa_node(arena, device))
        return present(arena, who, "a process that cannot be seen from here holds memory on it");

    /* The memory does not settle it. */
    if (!has_context && census.displays == 0 && stays_busy(device))
        return present(arena, who, "a process that cannot be seen from here keeps it busy");
    return listed == own && sees_every_process() ? TENANTS_NONE : TENANTS_UNKNOWN;
}
