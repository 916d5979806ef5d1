#include "kernels/cuda/device.cuh"

enum { THREADS = 256, LOADS = 4, CHUNK = THREADS * LOADS };
enum Level { l2, l1, shared };

/* `chunks` is a power of two. Since the compiler does not know it, it cannot merge two steps'
 * loads. */
template <Level LEVEL, class T>
DEVICE void read_chunks(BlockLog *logs, const T *data, uint32_t chunks, uint32_t steps)
{
    extern __shared__ uint4 copy[];
    if (LEVEL == l2)
        data += blockIdx.x * chunks * CHUNK;
    for (uint32_t i = threadIdx.x; LEVEL == shared && i < chunks * CHUNK; i += THREADS)
        ((T *)copy)[i] = data[i];
    log_start(logs);
    uint32_t sum = 0;
#pragma unroll 2
    for (uint32_t step = 0; step < steps; step++) {
        uint32_t first = ((blockIdx.x + step) & (chunks - 1)) * CHUNK + threadIdx.x;
        const T *mine = (LEVEL == shared ? (const T *)copy : data) + first;
#pragma unroll
        for (int i = 0; i < CHUNK; i += THREADS)
            sum += word_sum(LEVEL == l2 ? __ldcg(mine + i) : mine[i]);
    }
    log_output(logs, sum);
    log_end(logs);
}

#define READ(level, width)                                                                         \
    KERNEL __launch_bounds__(THREADS)                                                              \
        level##_##width(BlockLog *logs, const Words<width> *data, uint32_t chunks, uint32_t steps) \
    {                                                                                              \
        read_chunks<level>(logs, data, chunks, steps);                                             \
    }
#define READS(level) READ(level, 4) READ(level, 8) READ(level, 16)

READS(l2)
READS(l1)
READS(shared)
