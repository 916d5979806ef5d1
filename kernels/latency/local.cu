#include "kernels/latency/chase.cuh"

SHORT_LOADER(LoadLocal, "local")

KERNEL chase(Probe *probe, uint32_t words, uint32_t hops)
{
    uint32_t array[4096];
    uint32_t base = __cvta_generic_to_local(array);
#pragma unroll 1
    for (uint32_t step = 0; step < words; step++)
        array[chain_line(step, words)] = base + 4 * chain_line(step + 1, words);

    uint32_t address = base + 4 * chain_line(0, words);
    time_laps(probe, [&] { address = follow<LoadLocal>(address, hops); });
    probe_output(probe, (address - base) / 4);
}
