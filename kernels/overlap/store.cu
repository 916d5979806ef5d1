#include "kernels/cuda/device.cuh"

enum Mode { plain, reuse, fenced, read_back };

template <Mode MODE> DEVICE void store(uint32_t *word, uint32_t &value, uint32_t always)
{
    asm volatile("st.global.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
    /* An add that may not happen has to work in place. A plain one would get a new register. */
    if (MODE == reuse)
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, 1; }"
                     : "+r"(value)
                     : "r"(always));
    if (MODE == fenced)
        __threadfence();
    if (MODE == read_back) {
        asm volatile("ld.volatile.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
        value++;
    }
}

template <Mode MODE, int UNROLLED>
DEVICE void time_bursts(Probe *probe, uint32_t *buffer, uint32_t lane_words, uint32_t burst,
                        uint32_t bursts)
{
    time_steps(probe, bursts, [&](uint32_t n) {
        uint32_t *word = buffer + threadIdx.x * lane_words, value = n + 1, left = burst;
        __threadfence();
        uint64_t start = read_cycles();
#pragma unroll 1
        do {
#pragma unroll
            for (int i = 0; i < UNROLLED; i++)
                store<MODE>(word + i * WARP, value, lane_words);
            word += UNROLLED * WARP;
        } while (UNROLLED == 64 && (left -= UNROLLED) > 0);
        /* Never true. It makes the clock wait for what became of the last value. */
        if ((MODE == reuse || MODE == read_back) && value == 0)
            probe->claimed = 1;
        return read_cycles() - start;
    });
}

#define BURST(mode, unrolled)                                                                      \
    KERNEL mode##_##unrolled(Probe *probe, uint32_t *buffer, uint32_t lane_words, uint32_t burst,  \
                             uint32_t bursts)                                                      \
    {                                                                                              \
        time_bursts<mode, unrolled>(probe, buffer, lane_words, burst, bursts);                     \
    }
#define BURSTS(unrolled)                                                                           \
    BURST(plain, unrolled) BURST(reuse, unrolled) BURST(fenced, unrolled) BURST(read_back, unrolled)

BURSTS(1)
BURSTS(2)
BURSTS(4)
BURSTS(8)
BURSTS(16)
BURSTS(32)
BURSTS(64)
