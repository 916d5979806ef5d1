#include "kernels/async/copy.cuh"

enum { MAX_STAGES = 8 };
enum class Producer { all, warp, thread };

struct Ring {
    const uint4 *data;
    uint32_t tiles, stages, arithmetic;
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

/* The sizes are constants, as in a real kernel. Otherwise address arithmetic would burden the
 * threads that copy, and flatter a producer that takes it off the consumers. */
template <bool BULK, int VECTORS, int PRODUCERS>
DEVICE void produce(const Ring &ring, Cursor &at, uint32_t rank)
{
    constexpr int SHARE = VECTORS / PRODUCERS;
    if (at.lap > 0)
        ring.empty[at.stage].wait(at.lap - 1);
    uint32_t first = BULK ? rank * SHARE : rank;
    uint4 *to = shared_vectors + at.stage * VECTORS + first;
    const uint4 *from = ring.data + (size_t(at.n) * gridDim.x + blockIdx.x) * VECTORS + first;
    if (BULK) {
        copy_bulk(to, from, SHARE * 16, &ring.full[at.stage]);
    } else {
#pragma unroll(SHARE < 32 ? SHARE : 32)
        for (int i = 0; i < VECTORS; i += PRODUCERS)
            cp_async<16>(to + i, from + i);
        ring.full[at.stage].arrive_after_cp_async();
    }
    at.advance(ring);
}

template <int VECTORS, int CONSUMERS> DEVICE uint32_t consume(const Ring &ring, Cursor &at)
{
    ring.full[at.stage].wait(at.lap);
    const uint4 *mine = shared_vectors + at.stage * VECTORS + (threadIdx.x + WARP) % CONSUMERS;
    uint32_t sum = 0;
#pragma unroll(VECTORS / CONSUMERS < 16 ? VECTORS / CONSUMERS : 16)
    for (int i = 0; i < VECTORS; i += CONSUMERS)
        sum += word_sum(mine[i]);
    sum += do_arithmetic(sum, ring.arithmetic, ring.one);
    ring.empty[at.stage].arrive();
    at.advance(ring);
    return sum;
}

template <Producer PRODUCER, bool BULK, int VECTORS, int CONSUMERS>
DEVICE void run_ring(BlockLog *logs, Ring ring)
{
    constexpr int PRODUCERS = PRODUCER == Producer::all    ? CONSUMERS
                              : PRODUCER == Producer::warp ? WARP
                                                           : 1;
    if (threadIdx.x < MAX_STAGES) {
        ring.full[threadIdx.x].init(PRODUCERS);
        ring.empty[threadIdx.x].init(CONSUMERS);
    }
    log_start(logs);
    Cursor produced, consumed;
    uint32_t sum = 0;
    if (threadIdx.x < CONSUMERS) {
        while (consumed.n < ring.tiles) {
#pragma unroll 1
            while (PRODUCER == Producer::all &&
                   produced.n < min(consumed.n + ring.stages, ring.tiles))
                produce<BULK, VECTORS, PRODUCERS>(ring, produced, threadIdx.x);
            sum += consume<VECTORS, CONSUMERS>(ring, consumed);
        }
    } else if (PRODUCER != Producer::all && threadIdx.x - CONSUMERS < PRODUCERS) {
#pragma unroll 1
        while (produced.n < ring.tiles)
            produce<BULK, VECTORS, PRODUCERS>(ring, produced, threadIdx.x - CONSUMERS);
    }
    __syncwarp();
    log_end(logs);
    log_output(logs, sum);
}

#define RING(producer, mechanism, bulk, bytes, consumers)                                          \
    KERNEL __launch_bounds__(consumers + WARP, 1) producer##_##mechanism##_##bytes##_##consumers(  \
        BlockLog *logs, const uint4 *data, uint32_t tiles, uint32_t stages, uint32_t arithmetic,   \
        uint32_t one)                                                                              \
    {                                                                                              \
        __shared__ Barrier full[MAX_STAGES], empty[MAX_STAGES];                                    \
        run_ring<Producer::producer, bulk, bytes / 16, consumers>(                                 \
            logs, {data, tiles, stages, arithmetic, float(one), full, empty});                     \
    }
#define MECHANISMS(producer, bytes, consumers)                                                     \
    RING(producer, cp_async, false, bytes, consumers) RING(producer, bulk, true, bytes, consumers)
#define ISSUERS(bytes, consumers)                                                                  \
    MECHANISMS(all, bytes, consumers)                                                              \
    MECHANISMS(warp, bytes, consumers) MECHANISMS(thread, bytes, consumers)
#define RINGS(bytes) ISSUERS(bytes, 32) ISSUERS(bytes, 64) ISSUERS(bytes, 128) ISSUERS(bytes, 256)

RINGS(4096)
RINGS(8192)
RINGS(16384)
RINGS(32768)
