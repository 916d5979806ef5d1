# gpufarm tune matmul.yaml --budget 1m --header tuned.h
experiments:
  - kernel: matmul
    file: matmul.cu
    params: {n: 4096}
    defines:
      BM: [32, 64, 128]
      BN: [32, 64, 128]
      BK: [8, 16, 32]
      TM: [2, 4, 8]
      TN: [4, 8]
      PAD: [0, 4]
    constraints:
      - 128 <= BM * BN / (TM * TN) <= 1024
      - n % BM == 0 and n % BN == 0
    block: BM * BN / (TM * TN)
    grid: {x: n / BN, y: n / BM}
    args:
      c: {output: float, count: n * n}
      a: {input: float, count: n * n}
      b: {input: float, count: n * n}
      n: {scalar: int, value: n}
    operations: 2 * n * n * n
    check: {against: {BM: 32, BN: 32, BK: 8, TM: 2, TN: 4, PAD: 0}, tolerance: 1e-5}
