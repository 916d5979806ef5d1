#include "kernels/cuda/gpu.h"

enum { READ, WRITE };

const Benchmark bandwidth_stride = {
    .name = "bandwidth.stride",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "What poor coalescing costs, by the distance between lanes",
    .method = "Neighbouring threads read or write 4 B words that lie `stride` bytes apart, eight a "
              "thread, once through a buffer far larger than L2. Only those words count as moved, "
              "though the card fetches whole sectors around them. The sum of all that was read or "
              "written is checked.",
    .params =
        PARAMS({"operation", "what is done to the words", "read, write", CHOICES("read", "write")},
               {"stride", "bytes from one thread's word to the next's", "4..1KiB*2", .min = 4,
                .max = KiB, .unit = UNIT_BYTES, .step = 4}),
    .metrics = METRICS(DRAM_METRICS("bytes that were asked for")),
};

enum { THREADS = 256, WORDS_A_THREAD = 8, TOTALS_BYTES = 32 * KiB };

void bandwidth_stride_measure(Trial *trial)
{
    gsize stride = trial_param(trial, "stride"), bytes = MIN(gpu_info()->stream_bytes, 4 * GiB);
    /* An odd count of blocks, or the sum would come out the same for many wrong outputs. */
    guint blocks = (bytes / stride / THREADS / WORDS_A_THREAD - 1) | 1;
    gsize words = (gsize)blocks * THREADS * WORDS_A_THREAD;
    GpuPointer data = gpu_alloc_zeros(trial, bytes), totals = gpu_alloc_zeros(trial, TOTALS_BYTES);
    GpuKernel write = gpu_kernel(trial, SHAPE(blocks, THREADS), "write");
    GpuKernel read = gpu_kernel(trial, SHAPE(blocks, THREADS), "read");
    GpuArgs args = ARGS(data, stride / 4, totals);
    gboolean reads = trial_param(trial, "operation") == READ;
    trial_fact(trial, "buffer_bytes", (double)bytes);
    if (reads)
        gpu_launch(trial, &write, args);

    guint32 rounds = 0;
    for (; trial_next_round(trial); rounds++)
        gpu_record_dram_traffic(trial, 4.0 * (double)words,
                                gpu_time(trial, reads ? &read : &write, args));
    if (reads)
        trial_check(trial, "the sum read", gpu_sum(trial, totals, TOTALS_BYTES),
                    (guint32)(rounds * ramp_sum(words)));
    else
        trial_check(trial, "the sum written", gpu_sum(trial, data, bytes), ramp_sum(words));
}
