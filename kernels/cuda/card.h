/* Who a card is and what it has, from the driver and NVML. Needs no CUDA context. */
#pragma once

#include "kernels/cuda/driver.h"
#include "kernels/cuda/gpu.h"
#include "kernels/cuda/nvml.h"
#include "proto/runner.pb-c.h"

typedef struct {
    CUdevice handle;
    NvmlCard *nvml;
    CUcomputemode compute_mode;
    gboolean uses_mps; /* this process is a client of an MPS server */
    Pb__Device *device;
    GpuInfo info; /* less `arch` and `sm_ids`, which take a kernel to find out */
} CudaCard;

CudaCard *card_describe(Arena *arena, int ordinal, GError **error);
/* Adds its device, and its nameplate. */
void card_offer(Arena *arena, const CudaCard *card, Pb__Inventory *inventory);
