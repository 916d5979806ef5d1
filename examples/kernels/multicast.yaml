# Afterwards: gpufarm compare --benchmark kernel.multicast --by param:CLUSTER --baseline 1
experiments:
  - kernel: multicast
    file: multicast.cu
    needs: sm_90
    defines: {CLUSTER: [1, 2, 4]}
    params: {m: 2048, n: 4096, k: 1024}
    block: 256
    cluster: {y: CLUSTER}
    grid: {x: n / 64, y: m / 64}
    args:
      c: {output: float, count: m * n}
      a: {input: float, tensor_map: {dims: [k, m], box: [32, 64]}}
      b: {input: float, tensor_map: {dims: [n, k], box: [64, 32 / CLUSTER]}}
      size:
        struct:
          m: {scalar: int, value: m}
          n: {scalar: int, value: n}
          k: {scalar: int, value: k}
    operations: 2 * m * n * k
    check:
      kernel: naive
      against: {CLUSTER: 1}
      grid: {x: n / block, y: m}
      args: [c, a, b, size]
      tolerance: 1e-6
