#include "kernels/cuda/device.cuh"

enum Mode { plain, reuse, fenced, read_back };
enum { MOST_UNROLLED = 64 };

template <Mode MODE, class T> DEVICE void store(T *place, T &value, uint32_t always)
{
    *place = value;
    /* An add that may not happen has to work in place. A plain one would get a new register. */
    if constexpr (MODE == reuse && sizeof(T) == 4)
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, 1; }"
                     : "+r"(value)
                     : "r"(always)
                     : "memory");
    if constexpr (MODE == reuse && sizeof(T) == 8)
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u64 %0, %0, 1; }"
                     : "+l"(value)
                     : "r"(always)
                     : "memory");
    if constexpr (MODE == fenced)
        __threadfence();
    if constexpr (MODE == read_back)
        value = *(volatile T *)place + 1;
}

template <Mode MODE, int UNROLLED, class T>
DEVICE void time_bursts(Probe *probe, T *buffer, uint32_t lane_distance, uint32_t burst,
                        uint32_t bursts)
{
    time_steps(probe, bursts, [&](uint32_t n) {
        /* A value of each lane's own, which cannot stay in a uniform register. */
        T *place = buffer + threadIdx.x * lane_distance, value = n + 1 + threadIdx.x;
        uint32_t left = burst;
        __threadfence();
        uint64_t start = read_cycles();
#pragma unroll 1
        do {
#pragma unroll
            for (int i = 0; i < UNROLLED; i++)
                store<MODE>(place + i * WARP, value, lane_distance);
            place += UNROLLED * WARP;
        } while (UNROLLED == MOST_UNROLLED && (left -= UNROLLED) > 0);
        if (MODE == read_back)
            await_value(value);
        return read_cycles() - start;
    });
}

#define BURST(mode, unrolled, T, width)                                                            \
    KERNEL mode##_##width##_##unrolled(Probe *probe, T *buffer, uint32_t lane_distance,            \
                                       uint32_t burst, uint32_t bursts)                            \
    {                                                                                              \
        time_bursts<mode, unrolled>(probe, buffer, lane_distance, burst, bursts);                  \
    }
#define WIDTHS(mode, unrolled) BURST(mode, unrolled, uint32_t, 4) BURST(mode, unrolled, uint64_t, 8)
#define BURSTS(unrolled)                                                                           \
    WIDTHS(plain, unrolled)                                                                        \
    WIDTHS(reuse, unrolled) WIDTHS(fenced, unrolled) WIDTHS(read_back, unrolled)

BURSTS(1)
BURSTS(2)
BURSTS(4)
BURSTS(8)
BURSTS(16)
BURSTS(32)
BURSTS(64)
