/* The copy instructions from global to shared memory, in PTX, so that no library can put another
 * in their place. Where the architecture lacks one it is left out; the host does not launch such a
 * kernel. */
#pragma once

#include "kernels/cuda/device.cuh"

#if __CUDA_ARCH__ >= 800
#define SM80_ASM asm volatile
#else
#define SM80_ASM(...) __trap()
#endif
#if __CUDA_ARCH__ >= 900
#define SM90_ASM asm volatile
#else
#define SM90_ASM(...) __trap()
#endif

/* With a target that might be another block's, sm_120 calls a library routine around each copy.
 * CUDA 12.8 is the first that can say otherwise, and the first that knows sm_120. */
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define TMA_TARGET "shared::cta"
#else
#define TMA_TARGET "shared::cluster"
#endif

extern __shared__ __align__(128) uint4 shared_vectors[];

DEVICE uint32_t shared_address(const void *pointer)
{
    return __cvta_generic_to_shared(pointer);
}

/* Only the 16 B form can bypass L1. */
template <int BYTES> DEVICE void cp_async(void *to, const void *from)
{
    if constexpr (BYTES == 16)
        SM80_ASM("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
                 : "memory");
    else
        SM80_ASM("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(to)), "l"(from),
                 "n"(BYTES)
                 : "memory");
}

DEVICE void cp_async_commit()
{
    SM80_ASM("cp.async.commit_group;" ::: "memory");
}

/* Until at most `pending` groups, up to 7, are left. The instruction takes only a literal. */
template <int MOST = 7> DEVICE void cp_async_wait(uint32_t pending)
{
    if (MOST == 0 || pending == MOST)
        SM80_ASM("cp.async.wait_group %0;" ::"n"(MOST) : "memory");
    else if constexpr (MOST > 0)
        cp_async_wait<MOST - 1>(pending);
}

/* TMA sees this thread's ordinary writes to shared memory only after a fence. */
DEVICE void publish_to_tma()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

/* An mbarrier in shared memory. */
struct Barrier {
    uint64_t state;

    __device__ void init(uint32_t arrivals)
    {
        SM80_ASM("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals)
                 : "memory");
        publish_to_tma();
    }

    __device__ void arrive()
    {
        SM80_ASM("{ .reg .b64 token; mbarrier.arrive.shared.b64 token, [%0]; }" ::"r"(
                     shared_address(this))
                 : "memory");
    }

    /* Arrives once this thread's cp.async copies so far have landed. */
    __device__ void arrive_after_cp_async()
    {
        SM80_ASM("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared_address(this))
                 : "memory");
    }

    /* Arrives, and makes the phase wait for that many bytes from TMA too. */
    __device__ void arrive_expecting(uint32_t bytes)
    {
        SM90_ASM("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                 "r"(bytes)
                 : "memory");
    }

    /* Until phase number `phase`, counted from 0, is complete. */
    __device__ void wait(uint32_t phase)
    {
#if __CUDA_ARCH__ >= 900
#define MBARRIER_POLL "mbarrier.try_wait"
#else
#define MBARRIER_POLL "mbarrier.test_wait"
#endif
        uint32_t done = 0;
        while (!done)
            SM80_ASM("{ .reg .pred p; " MBARRIER_POLL
                     ".parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(shared_address(this)), "r"(phase & 1)
                     : "memory");
    }
};

DEVICE void copy_bulk(void *to, const void *from, uint32_t bytes, Barrier *arrival)
{
    arrival->arrive_expecting(bytes);
    SM90_ASM("cp.async.bulk." TMA_TARGET ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
             "[%3];" ::"r"(shared_address(to)),
             "l"(from), "r"(bytes), "r"(shared_address(arrival))
             : "memory");
}

/* The first row of the n-th box of a gpu_tensor_map(). */
DEVICE uint32_t tensor_row(uint32_t box, uint32_t box_bytes)
{
    return box * max(box_bytes / TENSOR_ROW_BYTES, 1U);
}

DEVICE void copy_tensor(void *to, const void *map, uint32_t row, uint32_t bytes, Barrier *arrival)
{
    arrival->arrive_expecting(bytes);
    SM90_ASM("cp.async.bulk.tensor.2d." TMA_TARGET ".global.mbarrier::complete_tx::bytes [%0], "
             "[%1, {0, %2}], [%3];" ::"r"(shared_address(to)),
             "l"(map), "r"(row), "r"(shared_address(arrival))
             : "memory");
}
