#include "kernels/cuda/gpu.h"

const Benchmark latency_local = {
    .name = "latency.local",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "Latency of local memory, by footprint",
    .method =
        "The lanes of one warp each follow the same random cycle through their own local array. "
        "Local memory interleaves the lanes, so each 4 B word of the array is a 128 B line, and "
        "the warp fills the caches with 32 times the footprint. The word it ends on is checked.",
    .params = PARAMS({"footprint", "bytes of each thread's array that the cycle covers",
                      "64..16KiB*2, 3KiB..12KiB*2", .min = 16, .max = 16 * KiB, .unit = UNIT_BYTES,
                      .step = 4}),
    .metrics = METRICS(LATENCY_METRICS("time of one dependent load")),
};

/* With an odd factor, or they would come to whole laps and end where they began. */
enum { HOPS = 32 * 131 };

void latency_local_measure(Trial *trial)
{
    guint words = trial_param(trial, "footprint") / 4;
    GpuKernel chase = gpu_kernel(trial, SHAPE(1, WARP), "chase");
    while (trial_next_round(trial))
        gpu_sample_laps(trial, &chase, ARGS(words, HOPS), HOPS,
                        (guint64)WARP * chain_line(LAPS_RUN * HOPS, words));
}
