#include "kernels/hiding/stream.cuh"

/* With 32 registers an SM can hold all its warps. Eight 16 B loads need more for their data alone.
 */
#define READ(width, loads)                                                                         \
    KERNEL __maxnreg__(width *loads > 64 ? 64 : 32) read_##width##_##loads(                        \
        BlockLog *logs, const void *data, uint32_t steps, uint32_t arithmetic, uint32_t one)       \
    {                                                                                              \
        log_start(logs);                                                                           \
        uint32_t sum = load_and_compute<width, loads, false>(data, steps, arithmetic, one);        \
        log_end(logs);                                                                             \
        log_output(logs, sum);                                                                     \
    }
#define READS(width) READ(width, 1) READ(width, 2) READ(width, 4) READ(width, 8)

READS(4)
READS(8)
READS(16)
