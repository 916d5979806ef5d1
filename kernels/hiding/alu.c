#include "kernels/cuda/gpu.h"

const Benchmark hiding_alu = {
    .name = "hiding.alu",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "Register latency, and the warps and independent chains that hide it",
    .method = "One block on one SM. Each thread runs `chains` chains of FP32 FMAs, in which every "
              "FMA needs the one before. With one warp and one chain, `cycles` is the "
              "read-after-write latency of a register. The sum of all chains is checked.",
    .params =
        PARAMS({"warps", "warps on the SM", "1, 2, 4, 6, 8, 12, 16, 24, 32", .min = 1, .max = 32},
               {"chains", "independent chains in each thread", "1..8*2", .min = 1, .max = 8,
                .power_of_two = TRUE}),
    .metrics = METRICS(LATENCY_METRICS("time from one FMA of a chain to the next"),
                       {"rate", "FMA/cycle", HIGHER, "FMAs that the SM completes"}),
};

enum { FMAS_A_LAP = 16384, SCHEDULERS = 4 };

void hiding_alu_measure(Trial *trial)
{
    guint threads = WARP * trial_param(trial, "warps"), chains = trial_param(trial, "chains");
    GpuKernel kernel = gpu_kernel(trial, SHAPE(1, threads), "chains_%u", chains);
    trial_limit(trial, "rate", SCHEDULERS * WARP, "the schedulers' issue rate");
    while (trial_next_round(trial)) {
        Probe probe = gpu_probe(trial, &kernel, ARGS(FMAS_A_LAP, 0));
        trial_check(trial, "the sum of the chains", probe.output,
                    (guint64)threads * (LAPS_RUN * FMAS_A_LAP + chains * (chains - 1) / 2));
        gpu_record_laps(trial, &probe, (double)FMAS_A_LAP / chains);
        for (int lap = 0; lap < PROBE_LAPS; lap++)
            trial_record(trial, "rate", (double)threads * FMAS_A_LAP / (double)probe.cycles[lap]);
    }
}
