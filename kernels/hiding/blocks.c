#include "kernels/hiding/stream.h"

const Benchmark hiding_blocks = {
    .name = "hiding.blocks",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "The same warps in more or fewer blocks, with and without barriers",
    .method =
        "Every SM holds `warps` warps, split evenly into `blocks` blocks. In a step, each thread "
        "loads 4 B from DRAM and then does `arithmetic` FMAs on it, with some 40 instructions "
        "around them. With barriers, a block's warps all finish one phase before any starts the "
        "next, so each waits for the block's slowest load; `arithmetic` 0 shows that cost alone. "
        "`staggered` spreads the warps' starts over 1,024 cycles, and nothing keeps them apart "
        "after that. Each block logs its SM and its time there, so `resident` is observed. The sum "
        "of all words, and the count of FMAs, are checked.",
    .params = PARAMS(
        {"warps", "warps on each SM, in all its blocks", "24", .min = 1, .max = 32},
        {"blocks", "blocks on each SM; must divide `warps`", "1, 2, 3, 4, 6, 8", .min = 1,
         .max = 32},
        {"sync", "what stands between the phases", "none, barrier", CHOICES("none", "barrier")},
        {"start", "how the warps set out", "in-step, staggered", CHOICES("in-step", "staggered")},
        {"arithmetic", "FMAs of each thread in a step", "128", .min = 0, .max = 8192, .step = 8}),
    .metrics =
        METRICS({"cycles", "cycles", LOWER, "time of a step"},
                {"resident", "blocks", NEITHER, "blocks that were on an SM at once, on average"},
                DRAM_METRICS("bytes read")),
};

void hiding_blocks_measure(Trial *trial)
{
    guint warps = trial_param(trial, "warps"), blocks = trial_param(trial, "blocks"), steps;
    if (warps % blocks)
        trial_unsupported(trial,
                          "a launch's blocks are all of one size, so they must divide the warps");
    GpuKernel kernel =
        gpu_kernel(trial, SHAPE(blocks * gpu_info()->sm_count, warps / blocks * WARP), "%s_%s",
                   trial_choice(trial, "sync"), trial_choice(trial, "start"));
    gpu_require_resident(trial, &kernel, blocks);
    GpuStream stream = gpu_stream(trial);
    while (trial_next_round(trial)) {
        GridRun run = sample_stream(trial, &kernel, &stream, 4, &steps);
        trial_record(trial, "cycles", run.cycles / steps);
        trial_record(trial, "resident", run.resident_blocks);
    }
}
