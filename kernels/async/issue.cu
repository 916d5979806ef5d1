#include "kernels/async/single_copy.cuh"

#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>

/* A barrier in shared memory is set up by init(), not by its constructor. */
#pragma nv_diag_suppress static_var_with_dynamic_init

/* Known to the compiler, as a tile's size usually is. */
enum { BYTES = 16384 };
enum class Issuer { thread, warp, block, slices };

template <Issuer ISSUER, int ALIGNMENT, class Completion>
DEVICE void issue(const uint4 *tile, Completion &completion)
{
    using Size = cuda::aligned_size_t<ALIGNMENT>;
    auto block = cooperative_groups::this_thread_block();
    auto *to = (char *)shared_vectors;
    auto *from = (const char *)tile;
    if constexpr (ISSUER == Issuer::block) {
        cuda::memcpy_async(block, to, from, Size(BYTES), completion);
    } else if constexpr (ISSUER == Issuer::warp) {
        auto warp = cooperative_groups::tiled_partition<WARP>(block);
        if (threadIdx.x < WARP)
            cuda::memcpy_async(warp, to, from, Size(BYTES), completion);
    } else if constexpr (ISSUER == Issuer::slices) {
        uint32_t slice = BYTES / THREADS, offset = threadIdx.x * slice;
        cuda::memcpy_async(to + offset, from + offset, Size(slice), completion);
    } else if (threadIdx.x == 0) {
        cuda::memcpy_async(to, from, Size(BYTES), completion);
    }
}

template <Issuer ISSUER, int ALIGNMENT> DEVICE void with_barrier(Probe *probe, Copies copies)
{
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0)
        init(&barrier, THREADS);
    publish_to_tma();
    time_copies(probe, copies, [&](uint32_t, uint32_t, const uint4 *from) {
        issue<ISSUER, ALIGNMENT>(from, barrier);
        barrier.arrive_and_wait();
    });
}

template <Issuer ISSUER, int ALIGNMENT> DEVICE void with_pipeline(Probe *probe, Copies copies)
{
    auto pipeline = cuda::make_pipeline();
    time_copies(probe, copies, [&](uint32_t, uint32_t, const uint4 *from) {
        pipeline.producer_acquire();
        issue<ISSUER, ALIGNMENT>(from, pipeline);
        pipeline.producer_commit();
        pipeline.consumer_wait();
        await_block();
        pipeline.consumer_release();
    });
}

#define FORM(issuer, completion, alignment)                                                        \
    KERNEL __launch_bounds__(THREADS, 1) issuer##_##completion##_##alignment(                      \
        Probe *probe, const uint4 *data, uint32_t bytes, uint32_t count_a_lap, uint32_t source)    \
    {                                                                                              \
        with_##completion<Issuer::issuer, alignment>(probe, {data, bytes, count_a_lap, source});   \
    }
#define ALIGNMENTS(issuer, completion)                                                             \
    FORM(issuer, completion, 2)                                                                    \
    FORM(issuer, completion, 4) FORM(issuer, completion, 8) FORM(issuer, completion, 16)
#define FORMS(issuer) ALIGNMENTS(issuer, barrier) ALIGNMENTS(issuer, pipeline)

FORMS(thread)
FORMS(warp)
FORMS(block)
FORMS(slices)
