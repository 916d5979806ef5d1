/* The CUDA driver, opened at run time so that the runner also starts on a machine without one. */
#pragma once

#include "kernels/harness/trial.h"

#include <cuda.h>

/* Spelled as libcuda exports them. All are in driver 525; cuda.h would map some plain names to
 * versions that only newer drivers have. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit, (unsigned))                                                                          \
    X(cuDriverGetVersion, (int *))                                                                 \
    X(cuGetErrorName, (CUresult, const char **))                                                   \
    X(cuGetErrorString, (CUresult, const char **))                                                 \
    X(cuDeviceGetCount, (int *))                                                                   \
    X(cuDeviceGet, (CUdevice *, int))                                                              \
    X(cuDeviceGetName, (char *, int, CUdevice))                                                    \
    X(cuDeviceGetUuid_v2, (CUuuid *, CUdevice))                                                    \
    X(cuDeviceGetPCIBusId, (char *, int, CUdevice))                                                \
    X(cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice))                                 \
    X(cuDeviceTotalMem_v2, (size_t *, CUdevice))                                                   \
    X(cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                                           \
    X(cuCtxSetCurrent, (CUcontext))                                                                \
    X(cuCtxGetLimit, (size_t *, CUlimit))                                                          \
    X(cuCtxSetLimit, (CUlimit, size_t))                                                            \
    X(cuCtxResetPersistingL2Cache, (void))                                                         \
    X(cuStreamSynchronize, (CUstream))                                                             \
    X(cuModuleLoadData, (CUmodule *, const void *))                                                \
    X(cuModuleUnload, (CUmodule))                                                                  \
    X(cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                                 \
    X(cuModuleGetGlobal_v2, (CUdeviceptr *, size_t *, CUmodule, const char *))                     \
    X(cuMemHostAlloc, (void **, size_t, unsigned))                                                 \
    X(cuMemFreeHost, (void *))                                                                     \
    X(cuFuncGetAttribute, (int *, CUfunction_attribute, CUfunction))                               \
    X(cuFuncSetAttribute, (CUfunction, CUfunction_attribute, int))                                 \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, CUfunction, int, size_t))               \
    X(cuLaunchKernel, (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,     \
                       unsigned, CUstream, void **, void **))                                      \
    X(cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))                    \
    X(cuOccupancyMaxActiveClusters, (int *, CUfunction, const CUlaunchConfig *))                   \
    X(cuMemGetInfo_v2, (size_t *, size_t *))                                                       \
    X(cuMemAlloc_v2, (CUdeviceptr *, size_t))                                                      \
    X(cuMemFree_v2, (CUdeviceptr))                                                                 \
    X(cuMemsetD8_v2, (CUdeviceptr, unsigned char, size_t))                                         \
    X(cuMemcpyHtoD_v2, (CUdeviceptr, const void *, size_t))                                        \
    X(cuMemcpyDtoH_v2, (void *, CUdeviceptr, size_t))                                              \
    X(cuMemcpyAsync, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                                 \
    X(cuEventCreate, (CUevent *, unsigned))                                                        \
    X(cuEventRecord, (CUevent, CUstream))                                                          \
    X(cuEventElapsedTime, (float *, CUevent, CUevent))                                             \
    X(cuTensorMapEncodeTiled,                                                                      \
      (CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *, const cuuint64_t *,                 \
       const cuuint64_t *, const cuuint32_t *, const cuuint32_t *, CUtensorMapInterleave,          \
       CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill))

#undef cuEventElapsedTime

typedef struct {
#define DECLARE(name, parameters) CUresult(*name) parameters; /* NOLINT(*-macro-parentheses) */
    DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
} Driver;

extern Driver driver;

/* Loads and initialises it. The error says what is wrong with the host, and is
 * ERROR_NOT_FOUND where a machine that has no GPU would give the same. */
gboolean driver_open(GError **error);

/* The newest major version of CUDA that it runs, or 0. Does not initialise it. */
guint driver_cuda_major(void);

/* Fails with ERROR_UNAVAILABLE if any call so far has failed through a fault of the card or the
 * driver, as against one of a kernel. */
gboolean driver_check_host(GError **error);

gboolean driver_check(CUresult result, const char *call, GError **error);
gboolean driver_check_trial(Trial *trial, CUresult result, const char *call);

#define CUDA(error, function, ...) driver_check(driver.function(__VA_ARGS__), #function, error)
/* Skipped once the trial is over. A card that is out of memory makes the trial unsupported. */
#define CUDA_IN(trial, function, ...)                                                              \
    (trial_ok(trial) && driver_check_trial(trial, driver.function(__VA_ARGS__), #function))
