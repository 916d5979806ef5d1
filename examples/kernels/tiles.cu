// Does cp.async win? Each block sums its tiles, which pass through shared memory on the way.
#include <cuda_pipeline.h>

constexpr int THREADS = 256, VECTORS = 4, TILE = THREADS * VECTORS, STAGES = 2;

enum Copy { PLAIN, ASYNC };

__device__ void fetch(float4 *tile, const float4 *from)
{
    for (int i = 0; i < VECTORS; i++) {
        int place = i * THREADS + threadIdx.x;
        if (COPY == ASYNC)
            __pipeline_memcpy_async(&tile[place], &from[place], sizeof(float4));
        else
            tile[place] = from[place];
    }
}

__global__ void tiles(float *sums, const float4 *in, int tiles_a_block)
{
    __shared__ float4 stages[STAGES][TILE];
    auto tile_at = [&](int t) { return in + (size_t(t) * gridDim.x + blockIdx.x) * TILE; };
    float sum = 0;
    fetch(stages[0], tile_at(0));
    __pipeline_commit();
    for (int t = 0; t < tiles_a_block; t++) {
        if (t + 1 < tiles_a_block)
            fetch(stages[(t + 1) % STAGES], tile_at(t + 1));
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        // What other threads fetched, as a real tile loop would.
        for (int i = 0; i < VECTORS; i++) {
            float4 vector = stages[t % STAGES][i * THREADS + THREADS - 1 - threadIdx.x];
            sum += vector.x + vector.y + vector.z + vector.w;
        }
        __syncthreads();
    }
    sums[blockIdx.x * THREADS + threadIdx.x] = sum;
}
