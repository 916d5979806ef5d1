#include "kernels/cuda/gpu.h"

enum { L2, L1, SHARED };

const Benchmark bandwidth_cache = {
    .name = "bandwidth.cache",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "Read bandwidth of L2, L1 and shared memory",
    .method = "Every SM is filled with blocks of 256 threads, which read one small buffer again "
              "and again with coalesced loads, four at a time. For `l2` the buffer is at most a "
              "quarter of L2, so that it fits each partition, and the loads go past L1. For `l1` "
              "and `shared` it is 16 KiB. The sum of all that was read is checked.",
    .params = PARAMS({"level", "what is read", "l2, l1, shared", CHOICES("l2", "l1", "shared")},
                     {"width", "bytes in each load", "4, 8, 16", .min = 4, .max = 16,
                      .unit = UNIT_BYTES, .power_of_two = TRUE}),
    .metrics = METRICS({"bandwidth", "GB/s", HIGHER, "bytes read by the whole card"},
                       {"per_sm", "B/cycle", HIGHER, "bytes read by one SM"}),
};

enum { THREADS = 256, LOADS = 4, SMALL_BUFFER_BYTES = 16 * KiB, MOST_LAPS = 65536 };

void bandwidth_cache_measure(Trial *trial)
{
    const GpuInfo *gpu = gpu_info();
    gint64 level = trial_param(trial, "level");
    gsize width = trial_param(trial, "width"), bytes = SMALL_BUFFER_BYTES;
    while (level == L2 && 2 * bytes <= gpu->l2_bytes / 4)
        bytes *= 2;
    GpuPointer data = gpu_alloc_noise(trial, bytes);
    GpuKernel kernel = gpu_kernel(trial, SHAPE(0, THREADS, level == SHARED ? bytes : 0), "%s_%zu",
                                  trial_choice(trial, "level"), width);
    guint32 blocks = kernel.shape.blocks = kernel.max_resident_blocks * gpu->sm_count;
    guint32 chunks = bytes / (width * THREADS * LOADS);
    trial_fact(trial, "buffer_bytes", (double)bytes);
    trial_limit(trial, "per_sm", LINE_BYTES, "one line a cycle");

    while (trial_next_round(trial)) {
        guint32 laps = trial_repeats(trial, MOST_LAPS);
        GridRun run = gpu_time_grid(trial, &kernel, ARGS(data, chunks, (gsize)laps * chunks));
        double moved = (double)blocks * laps * (double)bytes;
        trial_record(trial, "bandwidth", moved / run.logged_seconds / 1e9);
        trial_record(trial, "per_sm", moved / gpu->sm_count / run.cycles);
        trial_check(trial, "the sum", run.output,
                    (guint32)(blocks * laps * noise_sum(0, bytes / 4)));
    }
}
