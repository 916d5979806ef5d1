#include "kernels/hiding/stream.h"

const Benchmark hiding_memory = {
    .name = "hiding.memory",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "The warps and loads in flight that it takes to hide DRAM latency",
    .method = "Every SM holds `warps` warps, set by the launch and not by padding shared memory, "
              "which would shrink L1. A thread issues `loads` coalesced loads of fresh data, waits "
              "for all of them, does `arithmetic` FMAs that depend on them, and starts again. The "
              "fact `bytes_in_flight` is an SM's most, for Little's law. The sum of all words, and "
              "the count of FMAs, are checked.",
    .params = PARAMS({"warps", "warps on each SM; an even number above 32",
                      "1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64", .min = 1, .max = 64},
                     {"loads", "loads in flight from each thread", "1, 4", .min = 1, .max = 8,
                      .power_of_two = TRUE},
                     {"width", "bytes in each load", "4, 16", .min = 4, .max = 16,
                      .unit = UNIT_BYTES, .power_of_two = TRUE},
                     {"arithmetic", "FMAs between one batch of loads and the next", "0", .min = 0,
                      .max = 8192, .step = 8}),
    .metrics = METRICS(DRAM_METRICS("bytes read")),
};

enum { MAX_WARPS_A_BLOCK = 32 };

void hiding_memory_measure(Trial *trial)
{
    guint warps = trial_param(trial, "warps"), loads = trial_param(trial, "loads");
    guint width = trial_param(trial, "width"), blocks = warps > MAX_WARPS_A_BLOCK ? 2 : 1, steps;
    if (warps % blocks)
        trial_unsupported(trial, "a block holds only %d warps, and two are equal",
                          MAX_WARPS_A_BLOCK);
    GpuKernel kernel =
        gpu_kernel(trial, SHAPE(blocks * gpu_info()->sm_count, warps / blocks * WARP), "read_%u_%u",
                   width, loads);
    gpu_require_resident(trial, &kernel, blocks);
    GpuStream stream = gpu_stream(trial);
    trial_fact(trial, "bytes_in_flight", warps * WARP * loads * width);
    while (trial_next_round(trial))
        sample_stream(trial, &kernel, &stream, (gsize)loads * width, &steps);
}
