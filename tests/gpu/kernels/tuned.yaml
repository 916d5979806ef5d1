# The fastest variant is wrong, one does not compile, and one block is too large.
experiments:
  - kernel: tuned
    source: |
      static_assert(LAPS != 3, "three laps do not compile");
      __global__ void tuned(float *out)
      {
          for (long long start = clock64(); clock64() - start < LAPS * 200000;) {
          }
          out[threadIdx.x % 32] = LAPS > 1 ? 7 : 8;
      }
    defines: {LAPS: 1..12+1}
    block: [32, 64, 2048]
    constraints: block < 2048 or LAPS == 2
    grid: 1
    args: {out: {output: float, count: 32}}
    check: {against: {LAPS: 4, block: 32}}
