#include "kernels/cuda/gpu.h"

#include <math.h>

enum { SPREAD, FIRST };

const Benchmark latency_global = {
    .name = "latency.global",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "Latency of L1, L2 and DRAM, by footprint",
    .method =
        "One thread follows pointers around a single random cycle of 128 B lines. Before it "
        "starts, its block reads the lines that lead up to the start, in the cycle's order, so the "
        "caches hold what they would after many laps. A sample is 256 or more loads on each SM, "
        "timed on "
        "the SM's own clock, and the line it ends on is checked. L2 and DRAM lie nearer to some "
        "SMs than to others: `spread` averages the same eight SMs every time, and `first` uses the "
        "SM that a one-block launch gets, as most other tools do.",
    .params = PARAMS(
        {"footprint", "bytes that the cycle covers",
         "4KiB..1GiB*2, 5KiB..640MiB*2, 6KiB..768MiB*2, 7KiB..896MiB*2", .min = KiB,
         .max = 64 * GiB, .unit = UNIT_BYTES, .step = LINE_BYTES},
        {"operator", "the load's PTX cache operator", "ca", CHOICES("ca", "cg", "cs", "cv", "nc")},
        {"sm", "where it is measured from", "spread", CHOICES("spread", "first")}),
    .metrics = METRICS(LATENCY_METRICS("time of one dependent load")),
};

enum { SPREAD_SMS = 8, WARMING_THREADS = 1024, FEW_LINES = 4096 };

/* Golden-ratio steps, since even ones can fall in step with how ids are dealt to the GPCs. */
static guint spread_sm(guint index)
{
    const GpuInfo *gpu = gpu_info();
    return gpu->sm_ids[(guint)(fmod(index * 0.6180339887, 1) * gpu->sm_count)];
}

void latency_global_measure(Trial *trial)
{
    const GpuInfo *gpu = gpu_info();
    guint lines = trial_param(trial, "footprint") / LINE_BYTES;
    gboolean spread = trial_param(trial, "sm") == SPREAD;
    guint sms = spread ? SPREAD_SMS : 1;
    GpuPointer chain = gpu_alloc_chain(trial, lines);
    GpuKernel chase = gpu_kernel(trial, SHAPE(spread ? 2 * gpu->sm_count : 1, WARMING_THREADS),
                                 "chase_%s", trial_choice(trial, "operator"));

    chase.timed_threads = 1;
    guint warmed = chain_lines_to_warm(lines);
    /* Hops within L1 are so short that it takes more of them to outweigh reading the clock. */
    guint hops = lines <= FEW_LINES ? 32 * 37 : 256;
    /* Warming runs too far out of order for a cache as small as L1. A real lap puts that right. */
    guint settling_laps = lines <= FEW_LINES ? lines / hops : 0;
    guint step = 0;
    while (trial_next_round(trial)) {
        g_autoptr(GString) ids = g_string_new(NULL);
        Probe all = {0};
        for (guint i = 0; i < sms; i++) {
            Probe probe = gpu_probe(trial, &chase,
                                    ARGS(spread ? spread_sm(i) : ANY_SM, chain, lines, step, warmed,
                                         settling_laps, hops));
            step = (step + warmed + (settling_laps + LAPS_RUN) * hops) % lines;
            trial_check(trial, "the last line", probe.output,
                        chain + (gsize)chain_line(step, lines) * LINE_BYTES);
            probe_add(&all, &probe);
            g_string_append_printf(ids, "%s%u", i ? " " : "", probe.sm);
        }
        gpu_record_laps(trial, &all, hops * sms);
        trial_fact_text(trial, "sm", ids->str);
    }
}
