/* Making the runner's context, as far as the card's compute mode allows. */
#include "base/error.h"
#include "kernels/cuda/parts.h"

static CUcontext context;

/* No other job will start on a card that Slurm has given to this one. */
static gboolean is_allocated_to_us(void)
{
    return g_getenv("SLURM_JOB_GPUS") || g_getenv("SLURM_STEP_GPUS");
}

gboolean context_open(const CudaCard *card, gboolean share, GError **error)
{
    if (card->compute_mode == CU_COMPUTEMODE_PROHIBITED)
        return fail(error, ERROR_DENIED, "its compute mode is PROHIBITED");
    /* Through MPS the one context is the server's, which other clients can use as well. */
    gboolean exclusive = card->compute_mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS && !card->uses_mps;
    if (exclusive && !share && !is_allocated_to_us())
        return fail(error, ERROR_DENIED,
                    "its compute mode is EXCLUSIVE_PROCESS, so a job that started during a "
                    "measurement would fail; if none will, use --share-gpus");
    if (context)
        return TRUE;

    CUresult made = driver.cuDevicePrimaryCtxRetain(&context, card->handle);
    /* In the default mode the same error means that the card is out of order. */
    if (exclusive && made == CUDA_ERROR_DEVICE_UNAVAILABLE)
        return fail(error, ERROR_DENIED,
                    "another process has it, and its compute mode is EXCLUSIVE_PROCESS");
    return driver_check(made, "cuDevicePrimaryCtxRetain", error) &&
           CUDA(error, cuCtxSetCurrent, context);
}

gboolean context_is_open(void)
{
    return context != NULL;
}
