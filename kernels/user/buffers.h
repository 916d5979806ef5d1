/* The host's side of buffers.cu. */
#pragma once

#include "kernels/cuda/gpu.h"
#include "kernels/user/buffer_job.h"

gsize buffer_bytes(const Buffer *buffer);
/* Sets the buffer's address. */
void buffer_make(Trial *trial, Buffer *buffer);
/* The elements that are no longer as they were filled. */
guint64 buffer_count_changes(Trial *trial, const Buffer *buffer);
/* Those that are further from the expected than `tolerance`, times the larger of that and 1. */
Mismatches buffer_compare(Trial *trial, const Buffer *buffer, const Buffer *expected,
                          double tolerance);
/* Of floating-point elements: the largest finite one without its sign, or 1 if that reaches 0.5. */
double buffer_magnitude(Trial *trial, const Buffer *buffer);
char *buffer_format_element(Trial *trial, const Buffer *buffer, guint64 index);

/* Enough noise to push all else out of L2. Each buffer_flush_l2() reads it. */
GpuPointer buffer_make_flusher(Trial *trial);
void buffer_flush_l2(Trial *trial, GpuPointer flusher);
