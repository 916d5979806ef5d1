/* A user's kernel at one set of values: compiled, given its buffers, and ready to launch. All
 * failures go to the trial. */
#pragma once

#include "catalogue/formula.h"
#include "catalogue/user_kernel.h"
#include "kernels/cuda/parts.h"
#include "kernels/user/buffer_job.h"
#include "proto/compiler.pb-c.h"

#define LARGEST_EXACT 0x1p53

typedef struct {
    const Pb__Kernel__Arg *arg;
    Buffer buffer;
} ArgBuffer;

typedef struct {
    Trial *trial;
    const Pb__Kernel *definition;
    Names *names; /* its parameters, and what it has worked out so far */
    CUmodule module;
    GpuKernel kernel;
    ArgBuffer buffers[KERNEL_MAX_ARGS];
    gsize n_buffers;
} Variant;

/* At the trial's values, as far as it has those parameters. */
Variant variant_of_point(Trial *trial, const Pb__Kernel *definition);
void variant_clear(Variant *variant);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Variant, variant_clear)

/* Loads the code and shapes the launch. A variant that does not fit the card is unsupported. */
void variant_shape(Variant *variant, const Pb__Compiled *code);

/* `what` names the formula in a message. */
double variant_evaluate(const Variant *variant, const char *what, const char *formula);
/* Gives `least` on failure. */
gint64 variant_evaluate_whole(const Variant *variant, const char *what, const char *formula,
                              double least, double most);

/* Waits for it, so that a fault is laid at its door. */
void variant_run_once(const Variant *variant);
