#include "kernels/latency/chase.cuh"

enum { LINES = 2048 };

/* Writing a line leaves it in its home partition and the writer's, and withdraws any other copy. */
KERNEL rewrite(uint64_t chain)
{
    uint32_t step = blockIdx.x * blockDim.x + threadIdx.x;
    uint64_t next = line_address(chain, LINES, step + 1);
    /* The whole line, so that nothing of it has to come from DRAM. */
    auto *line = (ulonglong2 *)line_address(chain, LINES, step);
    for (int i = 0; i < LINE_BYTES / sizeof *line; i++)
        line[i] = {next, next};
}

KERNEL time_hops(Probe *probe, uint32_t sm, uint64_t chain, uint32_t *cycles)
{
    /* A load issues when the one before has arrived, so the marks after them are a hop apart. */
    __shared__ uint32_t marks[2 * LINES + 1];
    if (!claim_sm(probe, sm))
        return;
    ClockCounter clock;
    uint64_t address = line_address(chain, LINES, 0);
#pragma unroll 1
    for (int hop = 0; hop <= 2 * LINES; hop++) {
        address = Load_cg::next(address);
        marks[hop] = read_cycles();
    }
    clock.finish(probe);
    probe->output = address;
#pragma unroll 8
    for (int hop = 0; hop < 2 * LINES; hop++)
        cycles[hop] = marks[hop + 1] - marks[hop];
}
