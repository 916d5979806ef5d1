#include "kernels/cuda/gpu.h"

const Benchmark latency_shared = {
    .name = "latency.shared",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "Latency of shared memory, by bank conflicts",
    .method = "Each lane of one warp follows its own cycle of pointers in shared memory. At every "
              "hop, `ways` lanes read different words of the same bank. The cell that each lane "
              "ends on is checked.",
    .params = PARAMS({"ways", "lanes that share a bank", "1..32*2", .min = 1, .max = WARP}),
    .metrics = METRICS(LATENCY_METRICS("time of one dependent load")),
};

enum { HOPS = 2048, CELLS = 7 };

void latency_shared_measure(Trial *trial)
{
    GpuKernel chase = gpu_kernel(trial, SHAPE(1, WARP, (gsize)CELLS * WARP * LINE_BYTES), "chase");
    while (trial_next_round(trial))
        gpu_sample_laps(trial, &chase, ARGS(trial_param(trial, "ways"), CELLS, HOPS), HOPS,
                        (guint64)WARP * (LAPS_RUN * HOPS % CELLS));
}
