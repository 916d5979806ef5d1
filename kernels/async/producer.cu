#include "kernels/async/copy.cuh"

enum { MAX_STAGES = 8 };
enum class Producer { all, warp, thread };

struct Ring {
    const uint4 *data;
    uint32_t tiles, vectors, stages, consumers, arithmetic;
    float one;
    Barrier *full, *empty;
};

/* Where a producer or a consumer stands: the block's n-th tile, and its buffer. */
struct Cursor {
    uint32_t n = 0, stage = 0, lap = 0;

    __device__ void advance(const Ring &ring)
    {
        n++;
        if (++stage == ring.stages) {
            stage = 0;
            lap++;
        }
    }
};

template <bool BULK>
DEVICE void produce(const Ring &ring, Cursor &at, uint32_t rank, uint32_t producers)
{
    if (at.lap > 0)
        ring.empty[at.stage].wait(at.lap - 1);
    uint4 *to = shared_vectors + at.stage * ring.vectors;
    const uint4 *from = ring.data + (size_t(at.n) * gridDim.x + blockIdx.x) * ring.vectors;
    if (BULK) {
        /* The count of producers is a power of two. */
        uint32_t share = ring.vectors >> (__ffs(producers) - 1);
        copy_bulk(to + rank * share, from + rank * share, share * 16, &ring.full[at.stage]);
    } else {
#pragma unroll 8
        for (uint32_t i = rank; i < ring.vectors; i += producers)
            cp_async<16>(to + i, from + i);
        ring.full[at.stage].arrive_after_cp_async();
    }
    at.advance(ring);
}

DEVICE uint32_t consume(const Ring &ring, Cursor &at)
{
    ring.full[at.stage].wait(at.lap);
    const uint4 *tile = shared_vectors + at.stage * ring.vectors;
    uint32_t sum = 0;
#pragma unroll 8
    for (uint32_t i = ring.consumers - 1 - threadIdx.x; i < ring.vectors; i += ring.consumers)
        sum += word_sum(tile[i]);
    sum += do_arithmetic(sum, ring.arithmetic, ring.one);
    ring.empty[at.stage].arrive();
    at.advance(ring);
    return sum;
}

template <Producer PRODUCER, bool BULK> DEVICE void run_ring(BlockLog *logs, Ring ring)
{
    uint32_t producers = PRODUCER == Producer::all    ? ring.consumers
                         : PRODUCER == Producer::warp ? WARP
                                                      : 1;
    if (threadIdx.x < MAX_STAGES) {
        ring.full[threadIdx.x].init(producers);
        ring.empty[threadIdx.x].init(ring.consumers);
    }
    log_start(logs);
    Cursor produced, consumed;
    uint32_t sum = 0;
    if (threadIdx.x < ring.consumers) {
        while (consumed.n < ring.tiles) {
            while (PRODUCER == Producer::all &&
                   produced.n < min(consumed.n + ring.stages, ring.tiles))
                produce<BULK>(ring, produced, threadIdx.x, producers);
            sum += consume(ring, consumed);
        }
    } else if (threadIdx.x - ring.consumers < producers) {
        while (produced.n < ring.tiles)
            produce<BULK>(ring, produced, threadIdx.x - ring.consumers, producers);
    }
    __syncwarp();
    log_end(logs);
    log_output(logs, sum);
}

#define RING(producer, mechanism, bulk)                                                            \
    KERNEL producer##_##mechanism(BlockLog *logs, const uint4 *data, uint32_t tiles,               \
                                  uint32_t tile_bytes, uint32_t stages, uint32_t consumers,        \
                                  uint32_t arithmetic, uint32_t one)                               \
    {                                                                                              \
        __shared__ Barrier full[MAX_STAGES], empty[MAX_STAGES];                                    \
        run_ring<Producer::producer, bulk>(logs, {data, tiles, tile_bytes / 16, stages, consumers, \
                                                  arithmetic, float(one), full, empty});           \
    }
#define RINGS(producer) RING(producer, cp_async, false) RING(producer, bulk, true)

RINGS(all)
RINGS(warp)
RINGS(thread)
