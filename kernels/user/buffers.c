#include "kernels/user/buffers.h"

#include "kernels/cuda/parts.h"

#include <stddef.h>
#include <string.h>

/* What a kernel of buffers.cu is told, and what it finds. */
typedef struct {
    Buffer pair[2];
    Findings findings;
} Errand;

static Findings run_errand(Trial *trial, const char *name, GpuShape shape, Errand errand,
                           double tolerance)
{
    guint64 tolerance_bits;
    memcpy(&tolerance_bits, &tolerance, sizeof tolerance);
    GpuKernel kernel = gpu_kernel(trial, shape, "%s", name);
    GpuPointer copy = gpu_alloc(trial, sizeof errand), findings = copy + offsetof(Errand, findings);
    gpu_write(trial, copy, &errand, sizeof errand);
    gpu_launch(trial, &kernel, ARGS(copy, findings, tolerance_bits));
    Findings found = *(const Findings *)gpu_read(trial, findings, sizeof found);
    memory_give_back(copy);
    return found;
}

void buffer_make(Trial *trial, Buffer *buffer)
{
    buffer->address = gpu_alloc(trial, buffer->count * buffer->element_bytes);
    run_errand(trial, "fill", launch_helper_shape(), (Errand){{*buffer}}, 0);
}

guint64 buffer_count_changes(Trial *trial, const Buffer *buffer)
{
    return run_errand(trial, "find_changes", launch_helper_shape(), (Errand){{*buffer}}, 0).count;
}

Findings buffer_compare(Trial *trial, const Buffer *buffer, const Buffer *baseline,
                        double tolerance)
{
    Errand errand = {{*buffer, *baseline}};
    errand.findings =
        run_errand(trial, "find_differences", launch_helper_shape(), errand, tolerance);
    return errand.findings.count
               ? run_errand(trial, "read_first_difference", SHAPE(1, 1), errand, 0)
               : errand.findings;
}

GpuPointer buffer_make_flusher(Trial *trial)
{
    return gpu_alloc_noise(trial, FLUSHED_L2S * gpu_info()->l2_bytes);
}

void buffer_flush_l2(Trial *trial, GpuPointer flusher)
{
    gsize bytes = FLUSHED_L2S * gpu_info()->l2_bytes;
    GpuKernel discard = gpu_kernel(trial, launch_helper_shape(), "discard");
    gpu_sum(trial, flusher, bytes);
    gpu_launch(trial, &discard, ARGS(flusher, bytes / LINE_BYTES));
}
