#include "kernels/cuda/device.cuh"

#define VARIANT(name, condition)                                                                   \
    KERNEL name(const uint32_t *input, uint32_t *output, uint32_t arithmetic, uint32_t one,        \
                uint32_t key)                                                                      \
    {                                                                                              \
        uint32_t i = blockIdx.x * blockDim.x + threadIdx.x, word = input[i];                       \
        uint32_t result = do_arithmetic(word, arithmetic, one);                                    \
        if (condition)                                                                             \
            output[i] = word + result;                                                             \
    }

VARIANT(stored, true)
VARIANT(guarded, result == key)
VARIANT(flagged, key != 0)
VARIANT(dropped, false)
