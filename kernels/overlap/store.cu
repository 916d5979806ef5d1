#include "kernels/cuda/device.cuh"

enum Mode { plain, reuse, fenced, read_back };
enum { MOST_UNROLLED = 64 };

/* An add that may not happen has to work in place. A plain one would get a new register. */
DEVICE void count_in_place(uint32_t &value, uint32_t always)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, 1; }"
                 : "+r"(value)
                 : "r"(always)
                 : "memory");
}

template <Mode MODE, int WIDTH>
DEVICE void store(Words<WIDTH> *place, uint2 &value, uint32_t always)
{
    if constexpr (WIDTH == 4)
        *place = value.x;
    else
        *place = value;
    if constexpr (MODE == reuse)
        count_in_place(value.x, always);
    if constexpr (MODE == reuse && WIDTH == 8)
        count_in_place(value.y, always);
    if constexpr (MODE == fenced)
        __threadfence();
    if constexpr (MODE == read_back)
        value.x = value.y = *(volatile uint32_t *)place + 1;
}

template <Mode MODE, int UNROLLED, int WIDTH>
DEVICE void time_bursts(Probe *probe, Words<WIDTH> *buffer, uint32_t lane_distance, uint32_t burst,
                        uint32_t bursts)
{
    time_steps(probe, bursts, [&](uint32_t n) {
        /* A value of each lane's own, which cannot stay in a uniform register. */
        uint2 value = {n + 1 + threadIdx.x, n + 1 + (threadIdx.x ^ 1)};
        Words<WIDTH> *place = buffer + threadIdx.x * lane_distance;
        uint32_t left = burst;
        __threadfence();
        uint64_t start = read_cycles();
#pragma unroll 1
        do {
#pragma unroll
            for (int i = 0; i < UNROLLED; i++)
                store<MODE, WIDTH>(place + i * WARP, value, lane_distance);
            place += UNROLLED * WARP;
        } while (UNROLLED == MOST_UNROLLED && (left -= UNROLLED) > 0);
        if (MODE == read_back)
            await_value(value.x);
        return read_cycles() - start;
    });
}

#define BURST(mode, unrolled, width)                                                               \
    KERNEL mode##_##width##_##unrolled(Probe *probe, Words<width> *buffer, uint32_t lane_distance, \
                                       uint32_t burst, uint32_t bursts)                            \
    {                                                                                              \
        time_bursts<mode, unrolled, width>(probe, buffer, lane_distance, burst, bursts);           \
    }
#define WIDTHS(mode, unrolled) BURST(mode, unrolled, 4) BURST(mode, unrolled, 8)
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
