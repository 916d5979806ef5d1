/* The loop of hiding.memory and hiding.blocks: load, wait, compute, again. */
#pragma once

#include "kernels/cuda/device.cuh"

template <int WIDTH, int LOADS, bool BARRIERS>
DEVICE uint32_t load_and_compute(const void *data, uint32_t steps, uint32_t arithmetic, float one)
{
    uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    auto *next = (const Words<WIDTH> *)data + thread / WARP * WARP * LOADS + thread % WARP;
    /* Not unrolled, or the next step's loads would be in flight too. */
#pragma unroll 1
    for (uint32_t step = 0; step < steps; step++, next += gridDim.x * blockDim.x * LOADS) {
        Words<WIDTH> loaded[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            loaded[i] = __ldcg(next + i * WARP);
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            sum += word_sum(loaded[i]);
        if (BARRIERS)
            await_block(sum);
        sum += do_arithmetic(sum, arithmetic, one);
        if (BARRIERS)
            await_block(sum);
    }
    return sum;
}
