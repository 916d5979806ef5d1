#include "kernels/cuda/device.cuh"

enum { THREADS = 256, READ_VECTORS = 4, TOTALS = 1024 };

KERNEL __launch_bounds__(THREADS) read(uint32_t *totals, const uint4 *data)
{
    const uint4 *mine = data + size_t(blockIdx.x) * THREADS * READ_VECTORS + threadIdx.x;
    uint32_t sum = 0;
#pragma unroll
    for (int i = 0; i < READ_VECTORS; i++)
        sum += word_sum(__ldcg(mine + i * THREADS));
    add_to_total(&totals[blockIdx.x % TOTALS * 8], sum);
}

KERNEL __launch_bounds__(THREADS) write(uint4 *data)
{
    size_t i = size_t(blockIdx.x) * THREADS + threadIdx.x;
    data[i] = make_uint4(ramp_word(4 * i), ramp_word(4 * i + 1), ramp_word(4 * i + 2),
                         ramp_word(4 * i + 3));
}

KERNEL __launch_bounds__(THREADS) copy(uint4 *to, const uint4 *from)
{
    size_t i = size_t(blockIdx.x) * THREADS + threadIdx.x;
    to[i] = from[i];
}
