name: "seed"
repeats: 2
priority: -5
expect: 3
timeout: 90s
deadline: 1.5h
patience: 2 min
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
