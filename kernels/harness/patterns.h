/* Data that a kernel can produce or consume at full speed, and whose outcome the host can work out
 * without repeating the work. Compiled both as C and as CUDA. */
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define PATTERN static inline __host__ __device__
#else
#define PATTERN static inline
#endif

PATTERN uint32_t scramble(uint32_t x)
{
    x = (x ^ (x >> 16)) * 0x9e3779b1U;
    x = (x ^ (x >> 13)) * 0x85ebca6bU;
    return x ^ (x >> 16);
}

/* Random bits, since zeros draw less power than real data. Each word is the difference of two
 * hashes, so the sum of any stretch comes from its two ends. */
PATTERN uint32_t noise_word(uint64_t index)
{
    return scramble((uint32_t)(index + 1)) - scramble((uint32_t)index);
}

PATTERN uint32_t noise_sum(uint64_t first, uint64_t count)
{
    return scramble((uint32_t)(first + count)) - scramble((uint32_t)first);
}

/* For kernels that write: most bits change from word to word, for one multiplication. */
PATTERN uint32_t ramp_word(uint64_t index)
{
    return (uint32_t)index * 0x9e3779b1U;
}

/* Of the first `count` words, an even number. */
PATTERN uint32_t ramp_sum(uint64_t count)
{
    return ramp_word(count / 2 * (count - 1));
}

/* For a sum that shows which element of an array was changed. The weights of any even count add up
 * to an odd number, so a change to all elements cannot vanish modulo 2^32 either. */
PATTERN uint32_t element_weight(uint32_t index)
{
    return 2 * index + 1 + (index == 0);
}

/* The line that a random cycle through `lines` lines reaches at the given step. Every line comes
 * up once a lap, which a shuffled table of successors would not ensure. */
PATTERN uint32_t chain_line(uint32_t step, uint32_t lines)
{
    uint32_t mask = lines - 1;
    for (int shift = 1; shift < 32; shift *= 2)
        mask |= mask >> shift;
#ifdef __CUDA_ARCH__
    int half = __popc(mask) / 2 + 1;
#else
    int half = __builtin_popcount(mask) / 2 + 1;
#endif
    /* Each turn permutes 0..mask; turning again until the value fits permutes 0..lines-1. */
    uint32_t x = step % lines;
    do {
        for (int turn = 0; turn < 3; turn++) {
            x = (x * 0x9e3779b1U + 0x7f4a7c15U) & mask;
            x ^= x >> half;
        }
    } while (x >= lines);
    return x;
}
