# The built-in copy, and the same loop as a user would submit it.
experiments:
  - {benchmark: bandwidth.dram, params: {operation: copy}}
  - kernel: copy
    source: |
      __global__ void copy(uint4 *to, const uint4 *from)
      {
          size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
          uint4 v;
          asm("{ .reg .b64 policy; createpolicy.fractional.L2::evict_last.b64 policy, 1.0; "
              "ld.global.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], policy; }"
              : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(from + i));
          __stcs(to + i, v);
      }
    params: {size: 8GiB}
    block: 512
    grid: size / 16 / block
    args:
      to: {output: unsigned, count: size / 4}
      from: {input: unsigned, count: size / 4}
    bytes: 2 * size
