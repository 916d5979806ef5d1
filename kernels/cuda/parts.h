/* What the files of the CUDA runner need of each other. A runner serves one card, so each of them
 * keeps its state to itself, in statics. */
#pragma once

#include "kernels/cuda/card.h"
#include "kernels/harness/backend.h"

/* context.c */
/* Fails with ERROR_DENIED where the compute mode keeps us out, or we would keep others out. */
gboolean context_open(const CudaCard *card, gboolean share, GError **error);
gboolean context_is_open(void);

/* launch.c */
gboolean launch_open(GError **error);
/* Sets the run's hash to the SHA-256 of the benchmark's fatbin. */
gboolean launch_load_benchmark(Arena *arena, const char *source_name, Pb__Run *run, GError **error);
gboolean launch_unload_benchmark(void);
/* The architecture that the loaded code was compiled for. */
int launch_code_arch(void);
gboolean launch_harness_kernel(const char *name, GpuShape shape, GpuArgs args, GError **error);
/* With enough threads to fill the card, for a kernel that strides over its data. */
GpuShape launch_helper_shape(void);
void launch_helper(Trial *trial, const char *name, GpuArgs args);
GpuKernel launch_prepare(Trial *trial, CUmodule module, const char *name, GpuShape shape);
/* For a kernel with `parameters`. A shape that the driver refuses makes the trial unsupported. */
void launch_if_it_fits(Trial *trial, const GpuKernel *kernel);
/* Those of its __cluster_dims__, or zeros. */
void launch_required_cluster(const GpuKernel *kernel, guint sides[3]);
/* How many of its clusters the card holds at once; 0 if one is too large. */
guint launch_resident_clusters(Trial *trial, const GpuKernel *kernel);
/* On an SM, as the kernel is launched. */
double launch_resident_blocks(const GpuKernel *kernel);
/* The share of an SM's threads that they make up. */
double launch_occupancy(const GpuKernel *kernel, double resident_blocks);
void launch_record_resources(Trial *trial, const GpuKernel *kernel, double resident_blocks);

/* memory.c */
void memory_open(NvmlCard *card);
/* What the last gpu_alloc() returned, for the next one to use again. */
void memory_give_back(GpuPointer latest);
void memory_end_trial(void);
/* Leaves the context as a new one would be. FALSE if it cannot. */
gboolean memory_end_run(void);

/* pcie.c */
/* Works the card until its clock and its link are up, and adds the link's generation and width. */
gboolean pcie_describe_under_load(Arena *arena, const CudaCard *card, GError **error);

/* timing.c */
gboolean timing_open(NvmlCard *card, GError **error);
/* An idle card runs slowly. This keeps it busy until its clock has stopped rising. */
gboolean timing_await_steady_clock(GError **error);
/* The same within a trial, after a pause such as a compilation. */
void timing_wake(Trial *trial);
/* After a load: waits a little for the card to stop holding its clock down. */
void timing_await_recovery(Trial *trial);
/* Around any work in the default stream. The second waits for it, and returns the seconds. */
void timing_start(Trial *trial);
double timing_stop(Trial *trial);
/* NULL if the trial timed nothing. */
Pb__Telemetry *timing_end_trial(Arena *arena);
