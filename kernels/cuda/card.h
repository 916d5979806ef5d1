/* Who a card is and what it has, from the driver and NVML. Needs no CUDA context. */
#pragma once

#include "kernels/cuda/driver.h"
#include "kernels/cuda/gpu.h"
#include "kernels/cuda/nvml.h"

typedef struct {
    CUdevice handle;
    NvmlCard *nvml;
    Pb__Device *device;
    GpuInfo info; /* less `arch` and `sm_ids`, which take a kernel to find out */
} Card;

Card *card_describe(Arena *arena, int ordinal, GError **error);
