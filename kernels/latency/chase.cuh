/* Following the chain of gpu_alloc_chain(). The pointer itself is loaded: an index would add
 * address arithmetic to every hop. */
#pragma once

#include "kernels/cuda/device.cuh"

#define LOADER(name)                                                                               \
    struct Load_##name {                                                                           \
        DEVICE uint64_t next(uint64_t address)                                                     \
        {                                                                                          \
            asm volatile("ld.global." #name ".u64 %0, [%0];" : "+l"(address)::"memory");           \
            return address;                                                                        \
        }                                                                                          \
    };
LOADER(ca)
LOADER(cg)
LOADER(cs)
LOADER(cv)
LOADER(nc)

/* For the memories that have 32-bit addresses. */
#define SHORT_LOADER(name, space)                                                                  \
    struct name {                                                                                  \
        DEVICE uint32_t next(uint32_t address)                                                     \
        {                                                                                          \
            asm volatile("ld." space ".u32 %0, [%0];" : "+r"(address)::"memory");                  \
            return address;                                                                        \
        }                                                                                          \
    };

DEVICE uint64_t line_address(uint64_t chain, uint32_t lines, uint32_t step)
{
    return chain + uint64_t(chain_line(step, lines)) * LINE_BYTES;
}

/* The whole block reads `count` lines from the given step on, nearly in the chain's order. */
template <class Load>
DEVICE void warm_lines(Probe *probe, uint64_t chain, uint32_t lines, uint32_t step, uint32_t count)
{
    uint64_t seen = 0;
    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
        seen |= Load::next(line_address(chain, lines, step + i));
    /* Never true, since lines are aligned; it makes each thread wait for its loads. */
    if (seen & 1)
        probe->output = seen;
    __syncthreads();
}

/* `hops` is a multiple of 32. The loop's own instructions hide behind the loads. */
template <class Load, class Address> DEVICE Address follow(Address address, uint32_t hops)
{
#pragma unroll 1
    for (uint32_t done = 0; done < hops; done += 32)
#pragma unroll
        for (int i = 0; i < 32; i++)
            address = Load::next(address);
    return address;
}
