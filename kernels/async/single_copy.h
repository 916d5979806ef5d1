/* The host's side of single_copy.cuh. */
#pragma once

#include "kernels/cuda/gpu.h"

enum { THREADS = 128, MOST_COPIED_BYTES_A_LAP = 256 * KiB, MOST_COPIES_A_LAP = 64 };

/* All the rounds, for a kernel of (probe, data, bytes, count_a_lap, from_l2, tensor_map,
 * first_box). */
static inline void sample_copies(Trial *trial, const GpuKernel *kernel, gboolean from_l2,
                                 gboolean with_tensor_map)
{
    gsize bytes = kernel->shape.shared_bytes;
    GpuStream stream = gpu_stream(trial);
    GpuPointer map =
        with_tensor_map ? gpu_tensor_map(trial, stream.base, gpu_info()->stream_bytes, bytes) : 0;
    while (trial_next_round(trial)) {
        guint copies =
            trial_repeats(trial, MIN(MOST_COPIED_BYTES_A_LAP / bytes, MOST_COPIES_A_LAP));
        GpuWindow window = gpu_stream_next(&stream, bytes * LAPS_RUN * copies);
        /* Bringing the data to L2 reads it once more. */
        gpu_sample_laps(trial, kernel,
                        ARGS(window.address, bytes, copies, from_l2, map, window.offset / bytes),
                        copies, (guint32)(window.sum * (from_l2 ? 2 : 1)));
    }
}
