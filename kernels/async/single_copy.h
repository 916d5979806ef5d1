/* The host's side of single_copy.cuh. */
#pragma once

#include "kernels/async/source.h"
#include "kernels/cuda/gpu.h"

#define SOURCE_PARAM(defaults)                                                                     \
    {                                                                                              \
        "source",                                                                                  \
            "where the data is; `same` copies one tile again and again, so that L1 may hold it",   \
            defaults, CHOICES("l2", "dram", "same")                                                \
    }

enum { THREADS = 128, MOST_BYTES_A_LAP = 256 * KiB, MOST_COPIES_A_LAP = 64 };

/* All the rounds, for a kernel of (probe, data, bytes, count_a_lap, source, tensor_map, first_box).
 */
static inline void sample_copies(Trial *trial, const GpuKernel *kernel, gboolean with_tensor_map)
{
    gsize bytes = kernel->shape.shared_bytes;
    gint64 source = trial_param(trial, "source");
    GpuStream stream = gpu_stream(trial);
    GpuPointer map =
        with_tensor_map ? gpu_tensor_map(trial, stream.base, gpu_info()->stream_bytes, bytes) : 0;
    /* All laps together have to stay well within L2. */
    gsize lap_bytes = MIN(MOST_BYTES_A_LAP, gpu_info()->l2_bytes / 4 / LAPS_RUN);
    while (trial_next_round(trial)) {
        guint32 count = trial_repeats(trial, MIN(lap_bytes / bytes, MOST_COPIES_A_LAP));
        guint32 copies = LAPS_RUN * count;
        GpuWindow window = gpu_stream_next(&stream, source == SAME_AGAIN ? bytes : bytes * copies);
        /* Bringing the data to L2 reads it once more. */
        guint32 readings[] = {[FROM_L2] = 2, [FROM_DRAM] = 1, [SAME_AGAIN] = copies};
        gpu_sample_laps(trial, kernel,
                        ARGS(window.address, bytes, count, source, map, window.offset / bytes),
                        count, (guint32)(window.sum * readings[source]));
    }
}
