#include "kernels/cuda/device.cuh"

KERNEL fill_ramp(uint32_t *words)
{
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    words[i] = ramp_word(i);
}
