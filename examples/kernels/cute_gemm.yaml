# Which tile suits each card? It takes CUTLASS (tried with 4.3): put its checkout, or a link to that,
# beside this file as cutlass.
experiments:
  - kernel: cute_gemm
    file: cute_gemm.cu
    include: cutlass/include
    needs: sm_80
    defines: {TILE_M: [64, 128], TILE_N: 128, STAGES: [2, 3]}
    params: {m: 4096, n: 4096, k: 2048}
    block: 128
    grid: {x: m / TILE_M, y: n / TILE_N}
    shared: 2 * 64 * (TILE_M + TILE_N) * STAGES
    args:
      c: {output: float, count: m * n}
      a: {input: half, count: m * k}
      b: {input: half, count: n * k}
      m: {scalar: int, value: m}
      n: {scalar: int, value: n}
      k: {scalar: int, value: k}
    operations: 2 * m * n * k
    check:
      kernel: plain_gemm
      file: plain_gemm.cu
      block: {x: 16, y: 16}
      grid: {x: m / 16, y: n / 16}
      tolerance: 1e-4
