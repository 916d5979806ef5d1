// What cute_gemm.cu should come to, with a thread for each element.
#include <cuda_fp16.h>

__global__ void plain_gemm(float *c, const half *a, const half *b, int m, int n, int k)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += float(a[size_t(row) * k + i]) * float(b[size_t(column) * k + i]);
    c[size_t(row) * n + column] = sum;
}
