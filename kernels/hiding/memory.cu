#include "kernels/hiding/stream.cuh"

/* With 32 registers an SM can hold all its warps. Eight 16 B loads need more for their data alone.
 */
#define READ(width, loads)                                                                         \
    KERNEL __maxnreg__(width *loads > 64 ? 64 : 32) read_##width##_##loads(                        \
        BlockLog *logs, const void *data, uint32_t steps, uint32_t arithmetic, uint32_t one)       \
    {                                                                                              \
        log_start(logs);                                                                           \
        /* Twice, so that a loop without arithmetic does not even test for it. */                  \
        uint32_t sum = arithmetic                                                                  \
                           ? load_and_compute<width, loads, false>(data, steps, arithmetic, one)   \
                           : load_and_compute<width, loads, false>(data, steps, 0, one);           \
        log_end(logs);                                                                             \
        log_output(logs, sum);                                                                     \
    }
#define READS(width) READ(width, 1) READ(width, 2) READ(width, 4) READ(width, 8)

READS(4)
READS(8)
READS(16)
