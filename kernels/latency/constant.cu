#include "kernels/latency/chase.cuh"

extern "C" {
__constant__ uint32_t table[16384];
}

struct LoadConstant {
    DEVICE uint32_t next(uint32_t offset)
    {
        return *(const uint32_t *)((const char *)table + offset);
    }
};

KERNEL chase(Probe *probe, uint32_t start, uint32_t hops)
{
    /* The thread's index is 0. It keeps the loads off the path for values that a warp shares. */
    uint32_t offset = start + threadIdx.x;
    time_laps(probe, [&] { offset = follow<LoadConstant>(offset, hops); });
    probe->output = offset;
}
