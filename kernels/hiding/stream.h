/* The host's side of stream.cuh. */
#pragma once

#include "kernels/cuda/gpu.h"

/* One checked round, for a kernel of (logs, data, steps, arithmetic, one, sm_count). Records the
 * DRAM metrics, and sets *steps. */
static inline GridRun sample_stream(Trial *trial, const GpuKernel *kernel, GpuStream *stream,
                                    gsize bytes_a_thread, guint *steps)
{
    const GpuInfo *gpu = gpu_info();
    guint32 threads = kernel->shape.blocks * kernel->shape.threads;
    guint32 arithmetic = trial_param(trial, "arithmetic");
    gsize step_bytes = threads * bytes_a_thread;
    *steps = trial_repeats(trial, gpu->stream_bytes / step_bytes);
    GpuWindow window = gpu_stream_next(stream, *steps * step_bytes);
    GridRun run =
        gpu_time_grid(trial, kernel, ARGS(window.address, *steps, arithmetic, 1, gpu->sm_count));
    gpu_record_dram_traffic(trial, (double)(*steps * step_bytes), run.logged_seconds);
    trial_check(trial, "the sum", run.output,
                (guint32)(window.sum + threads * *steps * arithmetic));
    return run;
}
