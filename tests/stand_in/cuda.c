#include "kernels/harness/patterns.h"
#include "kernels/harness/records.h"
#include "tests/stand_in/user_kernels.h"
#include "tests/stand_in/world.h"

#include <stdio.h>
#include <string.h>

enum { SUCCESS = 0, DEVICE_UNAVAILABLE = 46, NO_DEVICE = 100, NOT_SUPPORTED = 801, UNKNOWN = 999 };
enum { PROHIBITED = 2, EXCLUSIVE_PROCESS = 3 };
enum { SM_COUNT = 4, MAX_DEVICES = 64 };

static const char *visible[MAX_DEVICES];
static int visible_count;

/* CUDA's order is not NVML's. A card that is cut into slices is no device itself. */
static const char *device_of_rank(int rank)
{
    const char *device;
    for (int i = 0; (device = world_device(i)); i++)
        if (world_number(device, "cuda_rank") == rank && !world_slice(device, 0))
            break;
    return device;
}

static const char *device_named(const char *entry)
{
    if (g_ascii_isdigit(*entry))
        return device_of_rank((int)g_ascii_strtoll(entry, NULL, 10));
    const char *device;
    for (int i = 0; (device = world_device(i)) && !(*entry && g_str_has_prefix(device, entry));
         i++) {
    }
    return device;
}

/* Like the drivers before 570: where there is a slice to see, it shows that one alone. */
static void keep_first_slice(void)
{
    for (int i = 0; i < visible_count; i++) {
        if (world_text(visible[i], "card")) {
            visible[0] = visible[i];
            visible_count = 1;
        }
    }
}

int cuInit(unsigned flags)
{
    const char *mask = g_getenv("CUDA_VISIBLE_DEVICES");
    g_auto(GStrv) entries = g_strsplit(mask ? mask : "", ",", MAX_DEVICES);
    for (GStrv entry = entries; *entry && device_named(*entry); entry++)
        visible[visible_count++] = device_named(*entry);
    while (!mask && device_of_rank(visible_count)) {
        visible[visible_count] = device_of_rank(visible_count);
        visible_count++;
    }
    keep_first_slice();
    int fault = world_number(DRIVER, "init_error");
    return fault ? fault : visible_count ? SUCCESS : NO_DEVICE;
}

int cuDriverGetVersion(int *version)
{
    *version = world_number(DRIVER, "cuda_version");
    return SUCCESS;
}

int cuGetErrorName(int result, const char **name)
{
    *name = "STAND_IN_ERROR";
    return SUCCESS;
}

int cuGetErrorString(int result, const char **meaning)
{
    *meaning = "as the test asked";
    return SUCCESS;
}

int cuDeviceGetCount(int *count)
{
    *count = visible_count;
    return SUCCESS;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return world_number(visible[ordinal], "lost");
}

int cuDeviceGetName(char *name, int size, int device)
{
    g_strlcpy(name, world_text(visible[device], "cuda_name"), size);
    return SUCCESS;
}

int cuDeviceGetUuid_v2(guint8 *bytes, int device)
{
    const char *digit = visible[device] + strlen("GPU-");
    for (int i = 0; i < 16; i++, digit += 2) {
        digit += *digit == '-';
        bytes[i] = g_ascii_xdigit_value(digit[0]) << 4 | g_ascii_xdigit_value(digit[1]);
    }
    return SUCCESS;
}

int cuDeviceGetPCIBusId(char *address, int size, int device)
{
    g_strlcpy(address, world_text(visible[device], "pci"), size);
    return SUCCESS;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    enum { SMS = 16, THREADS_AN_SM = 39, MAJOR = 75, MINOR = 76, BLOCKS_AN_SM = 106 };
    static const int VALUES[256] = {[SMS] = SM_COUNT, [THREADS_AN_SM] = 2048, [BLOCKS_AN_SM] = 1};
    static const char *const KEYS[256] = {[18] = "integrated",
                                          [20] = "compute_mode",
                                          [36] = "memory_clock_khz",
                                          [37] = "bus_bits",
                                          [133] = "through_mps"};
    const char *card = visible[device];
    if (attribute == MAJOR)
        *value = world_number(card, "arch") / 10;
    else if (attribute == MINOR)
        *value = world_number(card, "arch") % 10;
    else
        *value = KEYS[attribute] ? world_number(card, KEYS[attribute]) : VALUES[attribute];
    return SUCCESS;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    *bytes = (size_t)1 << 30;
    return SUCCESS;
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    *free_bytes = *total_bytes = (size_t)100 << 20;
    return SUCCESS;
}

int cuModuleLoadData(void **module, const void *image)
{
    if (points_begun > 0 && world_number(context_on, "spoilt_by_a_point"))
        return UNKNOWN;
    return world_number(context_on, "load_error");
}

static gboolean is_taken(const char *card)
{
    if (world_number(card, "through_mps"))
        return FALSE;
    return world_number(card, "tenants") || world_number(card, "rivals") ||
           world_number(card, "mps_server");
}

int cuDevicePrimaryCtxRetain(const char **context, int device)
{
    int mode = world_number(visible[device], "compute_mode");
    if (mode == PROHIBITED)
        return UNKNOWN;
    if (mode == EXCLUSIVE_PROCESS && is_taken(visible[device]))
        return DEVICE_UNAVAILABLE;
    if (world_number(visible[device], "context_error"))
        return world_number(visible[device], "context_error");
    *context = context_on = visible[device];
    FILE *journal = fopen(world_text(DRIVER, "journal"), "a");
    if (journal) {
        fprintf(journal, "%s\n", context_on);
        fclose(journal);
    }
    return SUCCESS;
}

/* A fault strikes in the point of that number, and like a real one it lasts. */
int cuStreamSynchronize(void *stream)
{
    return points_begun >= world_number(context_on, "fault_in_point")
               ? world_number(context_on, "fault")
               : SUCCESS;
}

int cuModuleGetFunction(const char **function, void *module, const char *name)
{
    points_begun += g_str_equal(name, "fill_ramp") || g_str_has_prefix(name, "_Z") ||
                    g_str_has_prefix(name, "verify_");
    *function = g_intern_string(name);
    return SUCCESS;
}

int cuFuncGetAttribute(int *value, int attribute, const char *function)
{
    enum { MAX_THREADS = 0, PTX_VERSION = 5 };
    *value = attribute == MAX_THREADS ? 1024 : attribute == PTX_VERSION ? 90 : 0;
    return SUCCESS;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks)
{
    *blocks = 1;
    return SUCCESS;
}

static unsigned last_users_block;

int cuLaunchKernel(const char *kernel, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                   void *stream, void ***arguments, void *extra)
{
    if (g_str_has_prefix(kernel, "_Z"))
        last_users_block = threads;
    if (play_user_kernel(kernel, (void **)arguments))
        return world_number(context_on, "launch_error") * g_str_has_prefix(kernel, "_Z");
    guint32 *words = *arguments[0];
    if (g_str_has_prefix(kernel, "verify_") && world_number(context_on, "wrong_bit"))
        *(WrongBits *)*arguments[1] =
            (WrongBits){1, ~(guint64)world_number(context_on, "wrong_bit")};
    if (g_str_equal(kernel, "roll_call"))
        memset(words, 1, SM_COUNT);
    if (g_str_equal(kernel, "count_clock"))
        *(Probe *)words = (Probe){.clock_cycles = 1, .clock_ns = 1};
    for (unsigned i = 0; g_str_equal(kernel, "fill_ramp") && i < blocks * threads; i++)
        words[i] = ramp_word(i);
    for (gsize i = 0; g_str_equal(kernel, "sum_words") && i < 4 * *(gsize *)arguments[1]; i++)
        *(guint32 *)*arguments[2] += words[i];
    return SUCCESS;
}

/* The driver owns a context's memory until the process ends, so what is left then is no leak. */
static GSList *allocations;

int cuMemAlloc_v2(void **address, size_t bytes)
{
    *address = g_malloc(bytes);
    allocations = g_slist_prepend(allocations, *address);
    return SUCCESS;
}

int cuMemFree_v2(void *address)
{
    allocations = g_slist_remove(allocations, address);
    g_free(address);
    return SUCCESS;
}

int cuMemsetD8_v2(void *address, unsigned char value, size_t bytes)
{
    memset(address, value, bytes);
    return SUCCESS;
}

int cuMemcpyAsync(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    return SUCCESS;
}

int cuEventElapsedTime(float *milliseconds, void *start, void *end)
{
    int ns_a_thread = world_number(context_on, "ns_a_thread");
    *milliseconds = ns_a_thread ? (float)(last_users_block * ns_a_thread / 1e6) : 1;
    return SUCCESS;
}

#define SAME_AS(other, name)                                                                       \
    extern __typeof__(other) name __attribute__((alias(#other))) /* NOLINT */
SAME_AS(cuMemAlloc_v2, cuMemHostAlloc);
SAME_AS(cuMemFree_v2, cuMemFreeHost);
SAME_AS(cuMemcpyAsync, cuMemcpyHtoD_v2);
SAME_AS(cuMemcpyAsync, cuMemcpyDtoH_v2);

static int succeed(void)
{
    return SUCCESS;
}
SAME_AS(succeed, cuCtxSetCurrent);
SAME_AS(succeed, cuCtxGetLimit);
SAME_AS(succeed, cuCtxSetLimit);
SAME_AS(succeed, cuCtxResetPersistingL2Cache);
SAME_AS(succeed, cuModuleUnload);
SAME_AS(succeed, cuFuncSetAttribute);
SAME_AS(succeed, cuEventCreate);
SAME_AS(succeed, cuEventRecord);

static int refuse(void)
{
    return NOT_SUPPORTED;
}
SAME_AS(refuse, cuModuleGetGlobal_v2);
