#include "kernels/cuda/device.cuh"

enum { THREADS = 256, WORDS_A_THREAD = 8, TOTALS = 1024 };

DEVICE size_t word_index(int i)
{
    return (size_t(blockIdx.x) * WORDS_A_THREAD + i) * THREADS + threadIdx.x;
}

KERNEL __launch_bounds__(THREADS) write(uint32_t *data, uint32_t stride)
{
#pragma unroll
    for (int i = 0; i < WORDS_A_THREAD; i++)
        data[word_index(i) * stride] = ramp_word(word_index(i));
}

KERNEL __launch_bounds__(THREADS) read(const uint32_t *data, uint32_t stride, uint32_t *totals)
{
    /* One atomic for the block: one for each warp would set the pace. */
    __shared__ uint32_t block_sum;
    if (threadIdx.x == 0)
        block_sum = 0;
    uint32_t sum = 0;
#pragma unroll
    for (int i = 0; i < WORDS_A_THREAD; i++)
        sum += data[word_index(i) * stride];
    __syncthreads();
    add_to_total(&block_sum, sum);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(&totals[blockIdx.x % TOTALS * 8], block_sum);
}
