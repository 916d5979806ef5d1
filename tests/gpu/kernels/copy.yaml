# The built-in copy, and the same loop as a user would submit it.
experiments:
  - {benchmark: bandwidth.dram, params: {operation: copy}}
  - kernel: copy
    source: |
      __global__ void copy(uint4 *to, const uint4 *from)
      {
          size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
          __stcs(to + i, __ldcs(from + i));
      }
    params: {size: 8GiB}
    block: 128
    grid: size / 16 / block
    args:
      to: {output: unsigned, count: size / 4}
      from: {input: unsigned, count: size / 4}
    bytes: 2 * size
