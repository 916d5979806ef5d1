# Claims far more bytes, and then far more operations, than it has.
experiments:
  - kernel: boast
    source: |
      __global__ void boast(int *out) { *out = 1; }
    params: {claim: [0, 1]}
    block: 1
    grid: 1
    args: {out: {output: int, count: 1}}
    bytes: claim * 1GiB
    operations: (1 - claim) * 1e12
