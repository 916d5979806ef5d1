#include "kernels/user/buffers.h"

#include "kernels/cuda/parts.h"

static Mismatches run_helper(Trial *trial, const char *name, BufferJob *job)
{
    GpuKernel kernel = gpu_kernel(trial, launch_helper_shape(), "%s", name);
    GpuPointer copy = gpu_alloc(trial, sizeof *job);
    if (job->buffer.formula)
        job->formula = *job->buffer.formula;
    gpu_write(trial, copy, job, sizeof *job);
    gpu_launch(trial, &kernel, ARGS(copy));
    Mismatches found = *(const Mismatches *)gpu_read(trial, copy, sizeof found);
    memory_give_back(copy);
    return found;
}

gsize buffer_bytes(const Buffer *buffer)
{
    return buffer->count * buffer->format.bytes;
}

void buffer_make(Trial *trial, Buffer *buffer)
{
    buffer->address = gpu_alloc(trial, buffer_bytes(buffer));
    if (buffer->fill == FILL_CONTENTS)
        gpu_write(trial, buffer->address, buffer->contents, buffer_bytes(buffer));
    else
        run_helper(trial, "fill", &(BufferJob){.buffer = *buffer});
}

guint64 buffer_count_changes(Trial *trial, const Buffer *buffer)
{
    if (buffer->fill != FILL_CONTENTS)
        return run_helper(trial, "find_changes", &(BufferJob){.buffer = *buffer}).count;
    Buffer fresh = *buffer;
    buffer_make(trial, &fresh);
    guint64 changes = buffer_compare(trial, buffer, &fresh, 0).count;
    memory_give_back(fresh.address);
    return changes;
}

Mismatches buffer_compare(Trial *trial, const Buffer *buffer, const Buffer *expected,
                          double tolerance)
{
    BufferJob job = {.buffer = *buffer, .expected = *expected, .tolerance = tolerance};
    return run_helper(trial, "find_differences", &job);
}

double buffer_magnitude(Trial *trial, const Buffer *buffer)
{
    enum { ELEMENTS_AT_ONCE = 1 << 20 };
    ElementFormat format = buffer->format;
    g_autofree void *part = g_malloc((gsize)ELEMENTS_AT_ONCE * format.bytes);
    const Buffer here = {(guintptr)part, .format = format};
    /* Without their signs, floating-point numbers are in the order of their bits. */
    guint64 largest = 0, without_sign = G_MAXUINT64 >> (element_spare_bits(format) + 1);
    for (guint64 done = 0; done < buffer->count; done += ELEMENTS_AT_ONCE) {
        gsize count = MIN(buffer->count - done, ELEMENTS_AT_ONCE);
        if (!CUDA_IN(trial, cuMemcpyDtoH_v2, part, buffer->address + done * format.bytes,
                     count * format.bytes))
            break;
        for (gsize i = 0; i < count; i++) {
            guint64 bits = buffer_load(&here, i) & without_sign;
            if (bits > largest && isfinite(element_decode(format, bits)))
                largest = bits;
        }
        if (element_decode(format, largest) >= 0.5)
            return 1;
    }
    return element_decode(format, largest);
}

char *buffer_format_element(Trial *trial, const Buffer *buffer, guint64 index)
{
    ElementFormat format = buffer->format;
    guint64 bits = 0;
    memcpy(&bits, gpu_read(trial, buffer->address + index * format.bytes, format.bytes),
           format.bytes);
    if (format.encoding == UNSIGNED)
        return g_strdup_printf("%" G_GUINT64_FORMAT, bits);
    if (format.encoding == SIGNED)
        return g_strdup_printf("%" G_GINT64_FORMAT, element_extend_sign(format, bits));
    return g_strdup_printf("%.*g", format.bytes == sizeof(double) ? 17 : 9,
                           element_decode(format, bits));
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
