#include "kernels/cuda/device.cuh"

/* Long enough that the branch costs little, short enough for the instruction cache. */
enum { UNROLLED_FMAS = 512 };

template <int CHAINS> DEVICE void run_chains(Probe *probe, uint32_t fmas, uint32_t zero)
{
    float chains[CHAINS], one = 1 + zero;
#pragma unroll
    for (int c = 0; c < CHAINS; c++)
        chains[c] = c + in_each_lane(zero);
    time_laps(probe, [&] {
#pragma unroll 1
        for (uint32_t done = 0; done < fmas; done += UNROLLED_FMAS)
#pragma unroll
            for (int i = 0; i < UNROLLED_FMAS; i++)
                chains[i % CHAINS] = fmaf(chains[i % CHAINS], one, 1);
        /* Schedulers favour some warps; a lap ends when the last is through. */
        await_block();
    });
    uint32_t sum = 0;
#pragma unroll
    for (int c = 0; c < CHAINS; c++)
        sum += uint32_t(chains[c]);
    probe_output(probe, sum);
}

#define CHAINS(count)                                                                              \
    KERNEL __launch_bounds__(1024) chains_##count(Probe *probe, uint32_t fmas, uint32_t zero)      \
    {                                                                                              \
        run_chains<count>(probe, fmas, zero);                                                      \
    }

CHAINS(1)
CHAINS(2)
CHAINS(4)
CHAINS(8)
