#include "kernels/latency/chase.cuh"

SHORT_LOADER(LoadShared, "shared")

KERNEL chase(Probe *probe, uint32_t ways, uint32_t cells, uint32_t hops)
{
    /* A cell is 32 rows of the 32 banks. Lanes that share a bank take a row each. */
    extern __shared__ uint32_t words[][WARP][WARP];
    uint32_t bank = threadIdx.x / ways, row = threadIdx.x % ways;
    auto address_of = [&](uint32_t cell) {
        return uint32_t(__cvta_generic_to_shared(&words[cell][row][bank]));
    };
    for (uint32_t cell = 0; cell < cells; cell++)
        words[cell][row][bank] = address_of((cell + 1) % cells);
    __syncwarp();

    uint32_t address = address_of(0);
    time_laps(probe, [&] { address = follow<LoadShared>(address, hops); });
    probe_output(probe, (address - address_of(0)) / sizeof words[0]);
}
