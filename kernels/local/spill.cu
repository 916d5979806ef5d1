#include "kernels/local/private_array.cuh"

#define LIVE(values, cap)                                                                          \
    KERNEL __maxnreg__(cap) live_##values##_cap_##cap(                                             \
        BlockLog *logs, void *, uint32_t count, uint32_t passes, uint32_t zero, uint32_t one)      \
    {                                                                                              \
        in_registers<float, values, unrolled>(logs, {count, passes, zero, float(one)});            \
    }
#define CAPS(values) LIVE(values, 32) LIVE(values, 64) LIVE(values, 128) LIVE(values, 255)

CAPS(24)
CAPS(48)
CAPS(72)
CAPS(96)
CAPS(120)
CAPS(144)
CAPS(168)
CAPS(192)
CAPS(216)
CAPS(240)
CAPS(264)
CAPS(288)
