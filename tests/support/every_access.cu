// Has each kind of memory instruction that gpufarm counts. It is only compiled, and would not run.
#include <cuda_pipeline.h>

__device__ void use_atomics(float *out, int *words, int n)
{
    atomicAdd(out, 1.0f);
    atomicAdd(words, n);
    out[1] = atomicAdd(words + 1, n) + atomicCAS(words + 2, n, 1) + atomicAdd(out + 2, 2.0f);
}

__device__ void use_tma(float *out, const void *map, unsigned tile, int n)
{
#define DO(text) asm volatile(text ";" ::"r"(tile), "l"(out), "l"(map), "r"(n))
#if __CUDA_ARCH__ >= 900
    DO("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%3}");
    DO("cp.async.bulk.global.shared::cta.bulk_group [%1], [%0], 64");
    DO("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%1], [%0], 64");
    DO("cp.async.bulk.prefetch.L2.global [%1], 64");
    DO("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes"
       " [%0], [%2, {%3}], [%0]");
    DO("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%2, {%3}], [%0]");
    DO("cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group [%2, {%3}], [%0]");
    DO("cp.async.bulk.prefetch.tensor.1d.L2.global [%2, {%3}]");
#endif
#if __CUDA_ARCH__ >= 1000
    DO(".reg .b64 w<4>; ld.global.v4.b64 {w0, w1, w2, w3}, [%2]");
    DO("st.global.v4.b64 [%1], {w0, w1, w2, w3}");
#endif
}

__global__ void every_access(float *out, const float *in)
{
    __shared__ __align__(128) float tile[1024];
    int n = int(in[0]);
    float local[64];
    for (int i = 0; i < 64; i++)
        local[i] = in[i * n];
    tile[threadIdx.x] = local[n];
    __syncthreads();
    float *anywhere = n > 1 ? tile : out;
    anywhere[threadIdx.x] = anywhere[n] + tile[n];
    use_atomics(out + 8, (int *)out + 16, n);
    use_atomics(tile + 8, (int *)tile + 16, n);
    use_atomics(anywhere + 24, (int *)anywhere + 32, n);
    unsigned address = __cvta_generic_to_shared(tile), word = 0;
#if __CUDA_ARCH__ >= 750
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                 : "=r"(word)
                 : "r"(address));
#endif
    out[40] = word;
    __pipeline_memcpy_async(tile + 4 * threadIdx.x, in + 4 * threadIdx.x, 16);
    use_tma(out, in, address, n);
}
