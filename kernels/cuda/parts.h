/* What the files of the CUDA runner need of each other. A runner serves one card, so each of them
 * keeps its state to itself, in statics. */
#pragma once

#include "kernels/cuda/card.h"
#include "kernels/harness/backend.h"

/* launch.c */
/* Sets *hash to the SHA-256 of the benchmark's fatbin, even if loading fails. With no name the
 * harness's own stands in. */
gboolean launch_load_modules(const char *source_name, char **hash, GError **error);
/* The architecture that the loaded code was compiled for. */
int launch_code_arch(void);
gboolean launch_harness_kernel(const char *name, GpuShape shape, GpuArgs args, GError **error);
/* With enough threads to fill the card, for a kernel that strides over its data. */
void launch_helper(Trial *trial, const char *name, GpuArgs args);
void launch_record_resources(Trial *trial, const GpuKernel *kernel, double resident_blocks);

/* memory.c */
void memory_open(NvmlCard *card);
void memory_end_trial(void);

/* tenants.c */
Tenants tenants_find(Arena *arena, const char *uuid, gboolean has_context, char **who);

/* timing.c */
gboolean timing_open(NvmlCard *card, GError **error);
/* NULL if the trial timed nothing. */
Pb__Telemetry *timing_end_trial(Arena *arena);
