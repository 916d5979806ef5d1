name: "seed"
repeats: 2
priority: -5
expect: 3
timeout: 90s
deadline: 1.5h
patience: 2 min
budget: 1m
targets:
  kind: gpu
  model: ["*H100*", "?200"]
  host: "gpu[001-004,7]-[1-2], login*"
  labels: {rack: "1"}
  spread: each
  unmatched: skip
experiments:
  - &first {benchmark: latency.global, params: {footprint: 4KiB..64KiB*1.5, operator: [ca, cg]}}
  - *first
  - kernel: scale<T, 2>
    source: "__global__ void scale() {}"
    needs: sm_80
    options: [--use_fast_math]
    defines: {T: [float, double], N: 1..4*2}
    params: {n: 1KiB}
    block: [64, 128]
    constraints: [N * block <= 256, T == float or N > 1]
    sizes: [n]
    grid: {x: "ceil(n / block)", y: "max(sms, -N % 3)"}
    args:
      out: {output: float, count: n * (2 + resident), fill: index, below: 7}
      n: {scalar: int, value: n}
    bytes: 4MiB - n
    check: {against: {N: 1}, tolerance: 1e-6}
