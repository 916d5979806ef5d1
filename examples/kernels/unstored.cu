// Why is it so fast without the store? Then nothing needs the loop, and the compiler removes it.
__global__ void unstored(float *out, const float *in, int steps)
{
    size_t thread = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    float value = in[thread];
    for (int step = 0; step < steps; step++)
        value = fmaf(value, 0.999f, 0.5f);
    if (STORE)
        out[thread] = value;
}
