#include "kernels/cuda/gpu.h"

/* The hops have an odd factor, or they would come to whole laps and end where they began. */
enum { CONSTANT_LINE_BYTES = 64, HOPS = 32 * 67 };

const Benchmark latency_constant = {
    .name = "latency.constant",
    .version = "1",
    .kind = ON_GPU,
    .purpose = "Latency of constant memory, by footprint",
    .method = "One thread follows offsets around a single random cycle of 64 B lines in a "
              "__constant__ array. The offset is in a register, so these are indexed loads, not "
              "operands of other instructions. The line it ends on is checked.",
    .params =
        PARAMS({"footprint", "bytes that the cycle covers", "256..64KiB*2, 3KiB..48KiB*2",
                .min = 256, .max = 64 * KiB, .unit = UNIT_BYTES, .step = CONSTANT_LINE_BYTES}),
    .metrics = METRICS(LATENCY_METRICS("time of one dependent load")),
};

static guint32 offset_at(guint step, guint lines)
{
    return chain_line(step, lines) * CONSTANT_LINE_BYTES;
}

void latency_constant_measure(Trial *trial)
{
    gsize footprint = trial_param(trial, "footprint");
    guint lines = footprint / CONSTANT_LINE_BYTES;
    guint32 *table = trial_scratch(trial, footprint);
    for (guint step = 0; step < lines; step++)
        table[offset_at(step, lines) / sizeof *table] = offset_at(step + 1, lines);
    gpu_write_constant(trial, "table", table, footprint);

    GpuKernel chase = gpu_kernel(trial, SHAPE(1, 1), "chase");
    while (trial_next_round(trial))
        gpu_sample_laps(trial, &chase, ARGS(offset_at(0, lines), HOPS), HOPS,
                        offset_at(LAPS_RUN * HOPS, lines));
}
