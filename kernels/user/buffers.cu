/* Fills the buffers of a user's kernel, and looks at what it has left in them. */
#include "kernels/cuda/device.cuh"
#include "kernels/user/buffer_job.h"

template <class Test> DEVICE void search(size_t count, Mismatches *mismatches, Test picks)
{
    unsigned long long found = 0, first = 0;
    for (size_t i = first_index(); i < count; i += grid_threads())
        if (picks(i) && found++ == 0)
            first = i;
    if (found) {
        atomicAdd(&mismatches->count, found);
        atomicMax(&mismatches->first, ~first);
    }
}

KERNEL fill(const BufferJob *job)
{
    const Buffer buffer = job->buffer;
    for (size_t i = first_index(); i < buffer.count; i += grid_threads())
        buffer_store(&buffer, i, buffer_filling(&buffer, &job->formula, i));
}

KERNEL find_changes(BufferJob *job)
{
    const Buffer buffer = job->buffer;
    search(buffer.count, &job->mismatches, [&](size_t i) {
        return buffer_load(&buffer, i) != buffer_filling(&buffer, &job->formula, i);
    });
}

KERNEL find_differences(BufferJob *job)
{
    const Buffer buffer = job->buffer, expected = job->expected;
    const double tolerance = job->tolerance;
    search(buffer.count, &job->mismatches,
           [&](size_t i) { return buffer_differs(&buffer, &expected, tolerance, i); });
}

/* Drops what L2 holds of these lines. Otherwise they would outlast all that a kernel reads or
 * writes with streaming hints, however often it runs, and leave it only a part of the cache. */
KERNEL discard(char *lines, size_t count)
{
#if __CUDA_ARCH__ >= 800
    for (size_t i = first_index(); i < count; i += grid_threads())
        asm volatile("discard.global.L2 [%0], 128;" ::"l"(lines + 128 * i) : "memory");
#endif
}
