// A whole program, as nvcc would build it. Its variants sum a row in steps of UNROLL.
#include <iostream>
#include <vector>

#ifndef UNROLL
#define UNROLL 4
#endif
static_assert(UNROLL != 13, "as a variant that does not compile");

__global__ void row_sums(unsigned *sums, const unsigned *rows, int length)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned sum = 0;
    constexpr int unroll = UNROLL;
#pragma unroll unroll
    for (int i = 0; i < length; i++)
        sum += rows[i * gridDim.x * blockDim.x + row];
    sums[row] = sum;
}

static unsigned *upload(const std::vector<unsigned> &values)
{
    unsigned *copy;
    cudaMalloc(&copy, values.size() * sizeof *copy);
    cudaMemcpy(copy, values.data(), values.size() * sizeof *copy, cudaMemcpyHostToDevice);
    return copy;
}

int main()
{
    std::vector<unsigned> sums(32), rows(32 * 8, 1);
    row_sums<<<1, 32>>>(upload(sums), upload(rows), 8);
    std::cout << cudaGetErrorString(cudaDeviceSynchronize()) << std::endl;
}
