#include "kernels/latency/chase.cuh"

#define CHASE(name)                                                                                \
    KERNEL __launch_bounds__(1024)                                                                 \
        chase_##name(Probe *probe, uint32_t sm, uint64_t chain, uint32_t lines, uint32_t step,     \
                     uint32_t warmed, uint32_t settling_laps, uint32_t hops)                       \
    {                                                                                              \
        if (!claim_sm(probe, sm))                                                                  \
            return;                                                                                \
        warm_lines<Load_##name>(probe, chain, lines, step, warmed);                                \
        if (threadIdx.x > 0)                                                                       \
            return;                                                                                \
        uint64_t address = line_address(chain, lines, step + warmed);                              \
        address = follow<Load_##name>(address, settling_laps * hops);                              \
        time_laps(probe, [&] { address = follow<Load_##name>(address, hops); });                   \
        probe->output = address;                                                                   \
    }

CHASE(ca)
CHASE(cg)
CHASE(cs)
CHASE(cv)
CHASE(nc)
