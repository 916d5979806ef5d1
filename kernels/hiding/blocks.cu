#include "kernels/hiding/stream.cuh"

enum { STAGGER_CYCLES = 1024 };

/* A launch deals its blocks out over the SMs in turn, which gives a warp's place on its SM. */
DEVICE void wait_for_turn(uint32_t sm_count)
{
    uint32_t place = blockIdx.x / sm_count * blockDim.x + threadIdx.x / WARP * WARP;
    uint32_t delay = STAGGER_CYCLES * place / (gridDim.x / sm_count * blockDim.x);
    for (uint64_t start = read_cycles(); read_cycles() - start < delay;) {
    }
}

#define STEPS(name, barriers, staggered)                                                           \
    KERNEL __launch_bounds__(1024) name(BlockLog *logs, const void *data, uint32_t steps,          \
                                        uint32_t arithmetic, uint32_t one, uint32_t sm_count)      \
    {                                                                                              \
        log_start(logs);                                                                           \
        if (staggered)                                                                             \
            wait_for_turn(sm_count);                                                               \
        uint32_t sum = load_and_compute<4, 1, barriers>(data, steps, arithmetic, one);             \
        log_end(logs);                                                                             \
        log_output(logs, sum);                                                                     \
    }

STEPS(none_in_step, false, false)
STEPS(none_staggered, false, true)
STEPS(barrier_in_step, true, false)
STEPS(barrier_staggered, true, true)
