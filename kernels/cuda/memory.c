/* Device memory for trials. Allocating gigabytes takes longer than measuring them, so a trial's
 * n-th buffer reuses the n-th of the trial before whenever that is large enough. */
#include "catalogue/kernel_args.h"
#include "kernels/cuda/parts.h"
#include "kernels/harness/host_memory.h"

/* Each arg of a user's kernel and of its baseline may have a buffer and a tensor map. */
enum { MAX_BUFFERS = 4 * KERNEL_MAX_ARGS + 8 };

typedef struct {
    CUdeviceptr address;
    gsize bytes;
    gsize noise_bytes; /* at its start, left by an earlier trial */
} Buffer;

static Buffer buffers[MAX_BUFFERS];
static gsize buffers_in_use;

static NvmlCard *nvml_card;
static struct {
    void *address;
    gsize bytes;
} pinned_buffer;

/* The driver enlarges each thread's local memory for a kernel that needs more, and leaves it so.
 * That spreads every later kernel's local memory out, which can halve its speed. */
static size_t first_stack_bytes;

void memory_open(NvmlCard *card)
{
    nvml_card = card;
    driver.cuCtxGetLimit(&first_stack_bytes, CU_LIMIT_STACK_SIZE);
}

static void release(Buffer *buffer)
{
    if (buffer->address)
        driver.cuMemFree_v2(buffer->address);
    *buffer = (Buffer){0};
}

static void release_spares(void)
{
    for (gsize i = buffers_in_use; i < MAX_BUFFERS; i++)
        release(&buffers[i]);
}

static void release_pinned(void)
{
    if (pinned_buffer.bytes)
        driver.cuMemFreeHost(pinned_buffer.address);
    pinned_buffer.bytes = 0;
}

void memory_end_trial(void)
{
    buffers_in_use = 0;
}

gboolean memory_end_run(void)
{
    release_spares();
    release_pinned();
    return CUDA(NULL, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, first_stack_bytes);
}

void memory_give_back(GpuPointer latest)
{
    buffers_in_use -= latest != 0;
}

/* NULL once the trial is over. */
static Buffer *take_buffer(Trial *trial, gsize bytes)
{
    if (buffers_in_use == MAX_BUFFERS)
        trial_fail(trial, "the benchmark asks for more than %d buffers", MAX_BUFFERS);
    if (!trial_ok(trial))
        return NULL;
    Buffer *buffer = &buffers[buffers_in_use];
    if (buffer->bytes < bytes) {
        /* All spares go, so that what an earlier trial kept never makes this one unsupported. */
        release_spares();
        if (!CUDA_IN(trial, cuMemAlloc_v2, &buffer->address, bytes))
            return NULL;
        buffer->bytes = bytes;
    }
    buffers_in_use++;
    return buffer;
}

GpuPointer gpu_alloc(Trial *trial, gsize bytes)
{
    Buffer *buffer = take_buffer(trial, bytes);
    if (!buffer)
        return 0;
    buffer->noise_bytes = 0;
    return buffer->address;
}

gsize gpu_free_bytes(Trial *trial)
{
    size_t free_bytes = 0, total_bytes = 0;
    release_spares();
    (void)CUDA_IN(trial, cuMemGetInfo_v2, &free_bytes, &total_bytes);
    return free_bytes;
}

GpuPointer gpu_alloc_zeros(Trial *trial, gsize bytes)
{
    GpuPointer buffer = gpu_alloc(trial, bytes);
    return CUDA_IN(trial, cuMemsetD8_v2, buffer, 0, bytes) ? buffer : 0;
}

GpuPointer gpu_alloc_noise(Trial *trial, gsize bytes)
{
    Buffer *buffer = take_buffer(trial, bytes);
    if (!buffer)
        return 0;
    if (buffer->noise_bytes < bytes) {
        launch_helper(trial, "fill_noise", ARGS(buffer->address, bytes / 16));
        buffer->noise_bytes = trial_ok(trial) ? bytes : 0;
    }
    /* Reading pushes out the dirty lines, whose write-back would land in a timed kernel. */
    gsize flushed = MIN(bytes, FLUSHED_L2S * gpu_info()->l2_bytes);
    gpu_sum(trial, buffer->address + bytes - flushed, flushed);
    return buffer->address;
}

void gpu_flush_l2(Trial *trial)
{
    memory_give_back(gpu_alloc_noise(trial, FLUSHED_L2S * gpu_info()->l2_bytes));
}

GpuStream gpu_stream(Trial *trial)
{
    return (GpuStream){gpu_alloc_noise(trial, gpu_info()->stream_bytes), 0};
}

GpuWindow gpu_stream_next(GpuStream *stream, gsize bytes)
{
    gsize offset = stream->next + bytes <= gpu_info()->stream_bytes ? stream->next : 0;
    stream->next = offset + bytes;
    return (GpuWindow){stream->base + offset, offset, noise_sum(offset / 4, bytes / 4)};
}

void *gpu_alloc_host(Trial *trial, gsize bytes, gboolean pinned)
{
    nvml_move_near(nvml_card);
    if (!pinned || pinned_buffer.bytes < bytes)
        host_memory_require(trial, bytes);
    if (!trial_ok(trial))
        return NULL;
    if (!pinned)
        return trial_scratch(trial, bytes);
    if (pinned_buffer.bytes < bytes) {
        release_pinned();
        pinned_buffer.bytes =
            CUDA_IN(trial, cuMemHostAlloc, &pinned_buffer.address, bytes, 0) ? bytes : 0;
    }
    return pinned_buffer.bytes ? pinned_buffer.address : NULL;
}

GpuPointer gpu_alloc_chain(Trial *trial, guint lines)
{
    GpuPointer chain = gpu_alloc(trial, (gsize)lines * LINE_BYTES);
    gpu_link_chain(trial, chain, lines);
    return chain;
}

void gpu_link_chain(Trial *trial, GpuPointer chain, guint lines)
{
    launch_helper(trial, "link_chain", ARGS(chain, lines));
}

void gpu_unmark_l2(Trial *trial)
{
    /* It fails where no line can have the mark: before sm_80, and on a MIG slice. */
    if (CUDA_IN(trial, cuStreamSynchronize, NULL))
        driver.cuCtxResetPersistingL2Cache();
}

void gpu_reset_local_memory(Trial *trial)
{
    (void)CUDA_IN(trial, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, first_stack_bytes);
}

void gpu_move_local_memory(Trial *trial)
{
    enum { MOST_PAGES = 128 };
    static guint moves;
    CUdeviceptr wedge = 0;
    (void)CUDA_IN(trial, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, 0);
    (void)CUDA_IN(trial, cuMemAlloc_v2, &wedge,
                  (gsize)(1 + scramble(++moves) % MOST_PAGES) * GPU_PAGE_BYTES);
    gpu_reset_local_memory(trial);
    if (wedge)
        driver.cuMemFree_v2(wedge);
}

GpuPointer gpu_tensor_map(Trial *trial, GpuPointer buffer, gsize bytes, gsize box_bytes)
{
    const cuuint64_t row_bytes = MIN(box_bytes, TENSOR_ROW_BYTES), row_words = row_bytes / 4;
    const cuuint64_t extent[] = {row_words, bytes / row_bytes};
    const cuuint32_t box[] = {row_words, box_bytes / row_bytes}, steps[] = {1, 1};
    void *address = GSIZE_TO_POINTER(buffer); /* NOLINT(performance-no-int-to-ptr) */
    CUtensorMap map;
    GpuPointer copy = gpu_alloc(trial, sizeof map);
    gboolean made = CUDA_IN(trial, cuTensorMapEncodeTiled, &map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2,
                            address, extent, &row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                            CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                            CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) &&
                    CUDA_IN(trial, cuMemcpyHtoD_v2, copy, &map, sizeof map);
    return made ? copy : 0;
}

void gpu_write(Trial *trial, GpuPointer target, const void *data, gsize bytes)
{
    (void)CUDA_IN(trial, cuMemcpyHtoD_v2, target, data, bytes);
}

const void *gpu_read(Trial *trial, GpuPointer source, gsize bytes)
{
    void *copy = trial_scratch(trial, bytes);
    (void)CUDA_IN(trial, cuMemcpyDtoH_v2, copy, source, bytes);
    return copy;
}

WrongBits gpu_read_wrong_bits(Trial *trial, GpuPointer source)
{
    WrongBits wrong = {0};
    (void)CUDA_IN(trial, cuMemcpyDtoH_v2, &wrong, source, sizeof wrong);
    return wrong;
}

guint32 gpu_sum(Trial *trial, GpuPointer source, gsize bytes)
{
    GpuPointer total = gpu_alloc_zeros(trial, sizeof(guint32));
    launch_helper(trial, "sum_words", ARGS(source, bytes / 16, total));
    const guint32 *sum = gpu_read(trial, total, sizeof(guint32));
    memory_give_back(total);
    return *sum;
}
