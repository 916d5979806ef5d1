#include "kernels/cuda/gpu.h"

const Benchmark latency_sm = {
    .name = "latency.sm",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "Latency of L2 from each SM, and of its far partition",
    .method = "SMs from all over the card write a cycle of 2,048 lines. One thread on the chosen "
              "SM then goes around it twice, past L1, and times every hop. The second lap is the "
              "SM's own L2 latency. Where L2 is split, a line that only the other partition holds "
              "takes much longer on the first lap; `far` is the mean of those hops, and the fact "
              "`far_share` says how many there were. A card on which fewer than a tenth are slow "
              "gives no `far`. The line it ends on is checked.",
    .params = PARAMS({"sm", "which SM, counted from 0 in the order of their ids", "0..191+1",
                      .min = 0, .max = MAX_SM_IDS - 1}),
    .metrics = METRICS(LATENCY_METRICS("time of a load that this SM has made before"),
                       {"far", "cycles", LOWER, "time of a first load from the far partition"}),
};

enum { LINES = 2048 };
static const double FAR_FACTOR = 1.3, LEAST_FAR_SHARE = 0.1;

typedef struct {
    double first, again, far, far_share;
} Hops;

static Hops summarise(const guint32 *cycles)
{
    Hops hops = {0};
    guint far_lines = 0;
    for (guint line = 0; line < LINES; line++) {
        double first = cycles[line], again = cycles[LINES + line];
        hops.first += first / LINES;
        hops.again += again / LINES;
        if (first > FAR_FACTOR * again) {
            hops.far += first;
            far_lines++;
        }
    }
    hops.far = far_lines ? hops.far / far_lines : hops.first;
    hops.far_share = (double)far_lines / LINES;
    return hops;
}

void latency_sm_measure(Trial *trial)
{
    const GpuInfo *gpu = gpu_info();
    guint index = trial_param(trial, "sm");
    if (index >= gpu->sm_count)
        trial_unsupported(trial, "the card has only %u SMs", gpu->sm_count);
    GpuPointer chain = gpu_alloc_chain(trial, LINES);
    GpuPointer cycles = gpu_alloc(trial, 2 * sizeof(guint32) * LINES);
    GpuKernel rewrite = gpu_kernel(trial, SHAPE(LINES / WARP, WARP), "rewrite");
    GpuKernel time_hops = gpu_kernel(trial, SHAPE(2 * gpu->sm_count, 1), "time_hops");

    gboolean split = FALSE;
    while (trial_next_round(trial)) {
        gpu_launch(trial, &rewrite, ARGS(chain));
        Probe probe = gpu_probe(trial, &time_hops, ARGS(gpu->sm_ids[index], chain, cycles));
        trial_check(trial, "the last line", probe.output,
                    chain + (gsize)chain_line(1, LINES) * LINE_BYTES);
        Hops hops = summarise(gpu_read(trial, cycles, 2 * sizeof(guint32) * LINES));
        trial_record(trial, "cycles", hops.again);
        trial_record(trial, "ns", hops.again * (double)probe.clock_ns / (double)probe.clock_cycles);
        if (!trial_is_warm(trial))
            split = hops.far_share >= LEAST_FAR_SHARE;
        if (split) {
            trial_record(trial, "far", hops.far);
            trial_fact(trial, "far_share", hops.far_share);
        }
    }
}
