/* Finding kernels, checking that they fit the card, and launching them. */
#include "kernels/cuda/parts.h"

#include "base/embedded.h"

#include <math.h>
#include <string.h>

enum { HELPER_THREADS = 256, HELPER_BLOCKS_PER_SM = 16 };

extern const EmbeddedFile fatbin_files[], ptx_files[];

static CUmodule harness_module, benchmark_module;
static const char *benchmark_source;

gboolean launch_open(GError **error)
{
    return CUDA(error, cuModuleLoadData, &harness_module,
                embedded_find(fatbin_files, "harness")->data);
}

gboolean launch_load_benchmark(Arena *arena, const char *source_name, Pb__Run *run, GError **error)
{
    const EmbeddedFile *fatbin = embedded_find(fatbin_files, source_name);
    benchmark_source = source_name;
    run->kernel_hash = arena_adopt(arena, g_compute_checksum_for_data(G_CHECKSUM_SHA256,
                                                                      (const guchar *)fatbin->data,
                                                                      fatbin->end - fatbin->data));
    return CUDA(error, cuModuleLoadData, &benchmark_module, fatbin->data);
}

gboolean launch_unload_benchmark(void)
{
    return CUDA(NULL, cuModuleUnload, benchmark_module);
}

static int attribute(CUfunction function, CUfunction_attribute which)
{
    int value = 0;
    driver.cuFuncGetAttribute(&value, which, function);
    return value;
}

int launch_code_arch(void)
{
    CUfunction any = NULL;
    driver.cuModuleGetFunction(&any, harness_module, "count_clock");
    return attribute(any, CU_FUNC_ATTRIBUTE_PTX_VERSION);
}

void gpu_require(Trial *trial, int arch, const char *feature)
{
    if (gpu_info()->arch < arch)
        trial_unsupported(trial, "%s needs sm_%d or newer", feature, arch);
}

enum { MOST_LAUNCH_ATTRIBUTES = 2 };

static CUlaunchConfig configure(GpuShape shape, CUlaunchAttribute *attributes)
{
    guint grid_y = MAX(shape.grid_yz[0], 1), grid_z = MAX(shape.grid_yz[1], 1);
    guint block_y = MAX(shape.block_yz[0], 1), block_z = MAX(shape.block_yz[1], 1);
    CUlaunchConfig config = {.gridDimX = shape.blocks / grid_y / grid_z,
                             .gridDimY = grid_y,
                             .gridDimZ = grid_z,
                             .blockDimX = shape.threads / block_y / block_z,
                             .blockDimY = block_y,
                             .blockDimZ = block_z,
                             .sharedMemBytes = shape.shared_bytes,
                             .attrs = attributes};
    if (shape.cluster[0])
        attributes[config.numAttrs++] = (CUlaunchAttribute){
            .id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
            .value.clusterDim = {shape.cluster[0], shape.cluster[1], shape.cluster[2]}};
    if (shape.cooperative)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    return config;
}

static CUresult launch(const GpuKernel *kernel, GpuArgs args)
{
    void *values[GPU_MAX_ARGS], **parameters = kernel->parameters ? kernel->parameters : values;
    for (int i = 0; i < GPU_MAX_ARGS; i++)
        values[i] = &args.values[i];
    CUlaunchAttribute attributes[MOST_LAUNCH_ATTRIBUTES];
    CUlaunchConfig config = configure(kernel->shape, attributes);
    if (config.numAttrs > 0)
        return driver.cuLaunchKernelEx(&config, kernel->function, parameters, NULL);
    return driver.cuLaunchKernel(kernel->function, config.gridDimX, config.gridDimY,
                                 config.gridDimZ, config.blockDimX, config.blockDimY,
                                 config.blockDimZ, config.sharedMemBytes, NULL, parameters, NULL);
}

void gpu_launch(Trial *trial, const GpuKernel *kernel, GpuArgs args)
{
    if (trial_ok(trial))
        driver_check_trial(trial, launch(kernel, args), "cuLaunchKernel");
}

void launch_if_it_fits(Trial *trial, const GpuKernel *kernel)
{
    CUresult result = trial_ok(trial) ? launch(kernel, ARGS(0)) : CUDA_SUCCESS;
    g_autoptr(GError) error = NULL;
    switch (result) {
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_CLUSTER_SIZE:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
    case CUDA_ERROR_NOT_SUPPORTED:
        driver_check(result, "the driver refuses this block, grid or cluster", &error);
        trial_unsupported(trial, "%s", error->message);
        break;
    default:
        driver_check_trial(trial, result, "cuLaunchKernel");
    }
}

void launch_required_cluster(const GpuKernel *kernel, guint sides[3])
{
    sides[0] = attribute(kernel->function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
    sides[1] = attribute(kernel->function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
    sides[2] = attribute(kernel->function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
}

guint launch_resident_clusters(Trial *trial, const GpuKernel *kernel)
{
    GpuShape one = kernel->shape;
    one.blocks = one.cluster[0] * one.cluster[1] * one.cluster[2];
    one.grid_yz[0] = one.cluster[1];
    one.grid_yz[1] = one.cluster[2];
    one.cooperative = FALSE;
    CUlaunchAttribute attributes[MOST_LAUNCH_ATTRIBUTES];
    CUlaunchConfig config = configure(one, attributes);
    int clusters = 0;
    /* More than 8 blocks are allowed only on request. */
    if (!CUDA_IN(trial, cuFuncSetAttribute, kernel->function,
                 CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1))
        return 0;
    CUresult result = driver.cuOccupancyMaxActiveClusters(&clusters, kernel->function, &config);
    if (result != CUDA_ERROR_INVALID_CLUSTER_SIZE && result != CUDA_ERROR_INVALID_VALUE)
        driver_check_trial(trial, result, "cuOccupancyMaxActiveClusters");
    return clusters;
}

gboolean launch_harness_kernel(const char *name, GpuShape shape, GpuArgs args, GError **error)
{
    CUfunction function;
    return CUDA(error, cuModuleGetFunction, &function, harness_module, name) &&
           driver_check(launch(&(GpuKernel){function, name, shape}, args), name, error);
}

GpuShape launch_helper_shape(void)
{
    return SHAPE(gpu_info()->sm_count * HELPER_BLOCKS_PER_SM, HELPER_THREADS);
}

void launch_helper(Trial *trial, const char *name, GpuArgs args)
{
    g_autoptr(GError) error = NULL;
    if (trial_ok(trial) && !launch_harness_kernel(name, launch_helper_shape(), args, &error))
        trial_fail(trial, "%s", error->message);
}

static gsize shared_bytes(CUfunction function, GpuShape shape)
{
    return shape.shared_bytes + attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
}

static void check_fit(Trial *trial, CUfunction function, GpuShape shape)
{
    guint max_threads = attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    if (shared_bytes(function, shape) > gpu_info()->max_shared_per_block)
        trial_unsupported(trial, "a block may have only %zu KiB of shared memory",
                          gpu_info()->max_shared_per_block / KiB);
    if (shape.threads > max_threads)
        trial_unsupported(trial, "a block of this kernel may have only %u threads", max_threads);
}

static const char *keep(Trial *trial, const char *text, gsize length)
{
    return memcpy(trial_scratch(trial, length + 1), text, length);
}

GpuKernel gpu_kernel(Trial *trial, GpuShape shape, const char *name_format, ...)
{
    va_list args;
    va_start(args, name_format);
    g_autofree char *spelled = g_strdup_vprintf(name_format, args);
    va_end(args);
    const char *name = keep(trial, g_strdelimit(spelled, ".-", '_'), strlen(spelled));
    return launch_prepare(trial, benchmark_module, name, shape);
}

GpuKernel launch_prepare(Trial *trial, CUmodule module, const char *name, GpuShape shape)
{
    CUfunction function = NULL;
    int resident = 0;
    if (CUDA_IN(trial, cuModuleGetFunction, &function, module, name))
        check_fit(trial, function, shape);
    gboolean ready =
        CUDA_IN(trial, cuFuncSetAttribute, function,
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)shape.shared_bytes) &&
        CUDA_IN(trial, cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident, function,
                (int)shape.threads, shape.shared_bytes);
    if (!ready)
        return (GpuKernel){.name = name, .shape = shape};
    return (GpuKernel){.function = function,
                       .name = name,
                       .shape = shape,
                       .max_resident_blocks = resident,
                       .registers = attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
                       .local_bytes = attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                       .shared_bytes = shared_bytes(function, shape),
                       .timed_threads = shape.threads};
}

const char *gpu_kernel_ptx(Trial *trial, const GpuKernel *kernel)
{
    g_autofree char *file_name = g_strdup_printf("%s_%d", benchmark_source, gpu_info()->arch);
    g_autofree char *opening = g_strdup_printf(".entry %s(", kernel->name);
    const EmbeddedFile *file = embedded_find(ptx_files, file_name);
    const char *start = file ? strstr(file->data, opening) : NULL;
    if (!start) {
        trial_fail(trial, "the PTX of %s was not kept", kernel->name);
        return "";
    }
    const char *next = strstr(start + 1, ".entry ");
    return keep(trial, start, (next ? next : file->end) - start);
}

void gpu_write_constant(Trial *trial, const char *name, const void *data, gsize bytes)
{
    CUdeviceptr address = 0;
    (void)CUDA_IN(trial, cuModuleGetGlobal_v2, &address, NULL, benchmark_module, name);
    gpu_write(trial, address, data, bytes);
}

void gpu_require_resident(Trial *trial, const GpuKernel *kernel, guint blocks)
{
    const GpuInfo *gpu = gpu_info();
    if (blocks <= kernel->max_resident_blocks)
        return;
    if (blocks * kernel->shape.threads > gpu->max_threads_per_sm)
        trial_unsupported(trial, "an SM holds only %u warps", gpu->max_threads_per_sm / WARP);
    else if (blocks > gpu->max_blocks_per_sm)
        trial_unsupported(trial, "an SM holds only %u blocks", gpu->max_blocks_per_sm);
    /* The driver may set 1 KiB aside for each block. */
    else if (blocks * (kernel->shape.shared_bytes + KiB) >= gpu->shared_per_sm)
        trial_unsupported(trial, "an SM has only %zu KiB of shared memory",
                          gpu->shared_per_sm / KiB);
    else
        trial_unsupported(trial, "an SM has too few registers for this many threads");
}

double launch_resident_blocks(const GpuKernel *kernel)
{
    double launched = ceil(kernel->shape.blocks / (double)gpu_info()->sm_count);
    return MIN(launched, kernel->max_resident_blocks);
}

double launch_occupancy(const GpuKernel *kernel, double resident_blocks)
{
    double threads = resident_blocks * ceil(kernel->timed_threads / (double)WARP) * WARP;
    return round(1e3 * threads / gpu_info()->max_threads_per_sm) / 1e3;
}

void launch_record_resources(Trial *trial, const GpuKernel *kernel, double resident_blocks)
{
    if (!trial_ok(trial))
        return;
    trial_fact(trial, "registers", kernel->registers);
    trial_fact(trial, "local_bytes", kernel->local_bytes);
    trial_fact(trial, "occupancy", launch_occupancy(kernel, resident_blocks));
}
