#include "kernels/cuda/gpu.h"

enum { BLOCKS = 8, HOPS = 1024, CELLS = 61 };

const Benchmark latency_cluster = {
    .name = "latency.cluster",
    .version = "1",
    .kind = ON_GPU,
    .min_arch = 90,
    .purpose = "Latency of another block's shared memory, within a cluster",
    .method = "A cluster of eight blocks, each with enough shared memory to have an SM to itself. "
              "One thread of block 0 follows a cycle of pointers in the shared memory of block "
              "`owner`. Owner 0 is the control: the block's own memory, through the same "
              "instruction. The cell it ends on, and whose it is, are checked.",
    .params = PARAMS(
        {"owner", "rank of the block whose memory is read", "0..7+1", .min = 0, .max = BLOCKS - 1}),
    .metrics = METRICS(LATENCY_METRICS("time of one dependent load")),
};

void latency_cluster_measure(Trial *trial)
{
    guint owner = trial_param(trial, "owner");
    GpuKernel chase = gpu_kernel(trial, SHAPE(BLOCKS, 1, gpu_info()->shared_per_sm / 2), "chase");
    while (trial_next_round(trial))
        gpu_sample_laps(trial, &chase, ARGS(owner, CELLS, HOPS), HOPS,
                        owner * CELLS + LAPS_RUN * HOPS % CELLS);
}
