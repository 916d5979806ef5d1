# Traps unless each argument holds what the spec says.
experiments:
  - kernel: elements
    source: |
      #include <cuda_bf16.h>
      #include <cuda_fp16.h>
      #include <cstdint>
      __global__ void elements(int8_t *out, const half *halves, const nv_bfloat16 *brains,
                               const double *doubles, const uint16_t *indices, const int64_t *dice,
                               const float *noise, float single, double wide, int8_t small, size_t n)
      {
          dim3 t = threadIdx, b = blockIdx;
          int i = ((b.z * 3 + b.y) * 2 + b.x) * 64 + (t.z * 4 + t.y) * 8 + t.x;
          bool right = gridDim.x == 2 && gridDim.y == 3 && gridDim.z == 4 && blockDim.z == 2 &&
                       float(halves[i]) == -1.5f && float(brains[i]) == i % 100 &&
                       doubles[i] == 0.1 && indices[i] == i && dice[i] >= 0 && dice[i] < 6 &&
                       noise[i] >= 0 && noise[i] < 1 && single == 0.25f && wide == 1e100 &&
                       small == -7 && n == 1536;
          if (!right || !__syncthreads_or(dice[i] == 5) || !__syncthreads_or(noise[i] > 0.5f))
              __trap();
          out[i] = 1;
      }
    block: {x: 8, y: 4, z: 2}
    grid: {x: 2, y: 3, z: 4}
    shared: 64KiB
    args:
      out: {output: int8, count: grid * block, fill: 0}
      halves: {input: half, count: 1536, fill: -1.5}
      brains: {input: bfloat16, count: 1536, fill: index, below: 100}
      doubles: {input: double, count: 1536, fill: 0.1}
      indices: {input: uint16, count: 1536, fill: index}
      dice: {input: int64, count: 1536, below: 6}
      noise: {input: float, count: 1536}
      single: {scalar: float, value: 1 / 4}
      wide: {scalar: double, value: 1e100}
      small: {scalar: int8, value: -7}
      n: {scalar: size_t, value: grid * block}
