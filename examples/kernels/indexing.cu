// Is my array in registers? It is only while the compiler knows every index.
constexpr int SIZE = 32;

enum Indexing { CONSTANT, RUN_TIME };

__global__ void indexing(float *out, const float *in, int rounds, int offset)
{
    size_t thread = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    float array[SIZE];
#pragma unroll
    for (int i = 0; i < SIZE; i++)
        array[i] = in[thread] + i;

    // The spec passes an offset of 0, so both variants compute the same.
    int first = INDEX == CONSTANT ? 0 : offset;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < SIZE; i++) {
            float &element = array[(first + i) % SIZE];
            element = fmaf(element, 0.999f, 0.5f);
        }
        first += INDEX == CONSTANT ? 0 : offset;
    }

    float sum = 0;
#pragma unroll
    for (int i = 0; i < SIZE; i++)
        sum += array[i];
    out[thread] = sum;
}
