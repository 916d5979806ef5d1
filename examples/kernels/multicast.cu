// C = A B, with tiles that TMA fetches. The blocks of a cluster lie above each other and need the
// same tile of B, so each fetches a slice of it for all of them.
#include <cooperative_groups.h>
#include <cuda.h>

constexpr int TILE = 64, DEPTH = 32, SLICE = DEPTH / CLUSTER, STAGES = 2;

struct alignas(128) Stage {
    float a[TILE][DEPTH], b[DEPTH][TILE];
    unsigned long long full; // a barrier that counts the bytes that have come
};

struct Sizes {
    int m, n, k;
};

__device__ unsigned shared_address(const void *pointer)
{
    return __cvta_generic_to_shared(pointer);
}

__device__ void fetch(Stage &stage, const CUtensorMap &a, const CUtensorMap &b, int k, int rank)
{
    unsigned full = shared_address(&stage.full), bytes = sizeof stage.a + sizeof stage.b;
    unsigned short whole_cluster = (1 << CLUSTER) - 1;
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full), "r"(bytes)
                 : "memory");
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(stage.a)),
                 "l"(&a), "r"(k), "r"(blockIdx.y * TILE), "r"(full)
                 : "memory");
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(
                     shared_address(stage.b[rank * SLICE])),
                 "l"(&b), "r"(blockIdx.x * TILE), "r"(k + rank * SLICE), "r"(full),
                 "h"(whole_cluster)
                 : "memory");
}

__device__ void await(Stage &stage, int phase)
{
    for (int done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     "selp.b32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(shared_address(&stage.full)), "r"(phase)
                     : "memory");
}

__global__ void multicast(float *c, const __grid_constant__ CUtensorMap a,
                          const __grid_constant__ CUtensorMap b, Sizes size)
{
    __shared__ Stage stages[STAGES];
    auto cluster = cooperative_groups::this_cluster();
    bool fetches = threadIdx.x == 0;
    if (fetches) {
        for (Stage &stage : stages)
            asm volatile(
                "mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(&stage.full)));
        asm volatile("fence.mbarrier_init.release.cluster;");
    }
    cluster.sync();
    if (fetches)
        fetch(stages[0], a, b, 0, cluster.block_rank());

    int row = threadIdx.x / 16 * 4, column = threadIdx.x % 16 * 4, steps = size.k / DEPTH;
    float sums[4][4] = {};
    for (int step = 0; step < steps; step++) {
        if (fetches && step + 1 < steps)
            fetch(stages[(step + 1) % STAGES], a, b, (step + 1) * DEPTH, cluster.block_rank());
        Stage &stage = stages[step % STAGES];
        await(stage, step / STAGES % 2);
        for (int k = 0; k < DEPTH; k++)
            for (int y = 0; y < 4; y++)
                for (int x = 0; x < 4; x++)
                    sums[y][x] += stage.a[row + y][k] * stage.b[k][column + x];
        // The next fetch writes into this stage of every block.
        cluster.sync();
    }
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++)
            c[(blockIdx.y * TILE + row + y) * size.n + blockIdx.x * TILE + column + x] = sums[y][x];
}

__global__ void naive(float *c, const float *a, const float *b, Sizes size)
{
    int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < size.k; k++)
        sum += a[row * size.k + k] * b[k * size.n + column];
    c[row * size.n + column] = sum;
}
