#include "kernels/cuda/device.cuh"

/* The shapes were the fastest of some hundred tried on Hopper. Blocks that end early beat resident
 * ones, and an L2 prefetch hint costs a tenth. */
enum { THREADS = 256, COPY_THREADS = 128, READ_VECTORS = 8, TOTALS = 1024 };

KERNEL __launch_bounds__(THREADS) read(uint32_t *totals, const uint4 *data)
{
    const uint4 *mine = data + size_t(blockIdx.x) * THREADS * READ_VECTORS + threadIdx.x;
    uint32_t sum = 0;
#pragma unroll
    for (int i = 0; i < READ_VECTORS; i++)
        sum += word_sum(__ldcg(mine + i * THREADS));
    /* Spread over sectors, or the atomics would set the pace. */
    add_to_total(&totals[blockIdx.x % TOTALS * 8], sum);
}

KERNEL __launch_bounds__(THREADS) write(uint4 *data)
{
    size_t i = size_t(blockIdx.x) * THREADS + threadIdx.x;
    data[i] = make_uint4(ramp_word(4 * i), ramp_word(4 * i + 1), ramp_word(4 * i + 2),
                         ramp_word(4 * i + 3));
}

KERNEL __launch_bounds__(COPY_THREADS) copy(uint4 *to, const uint4 *from)
{
    size_t i = size_t(blockIdx.x) * COPY_THREADS + threadIdx.x;
    __stcs(to + i, __ldcs(from + i));
}
