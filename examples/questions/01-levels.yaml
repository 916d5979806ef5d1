# How slow is each level of memory, and how large?
name: levels
experiments:
  - benchmark: latency.global
  - benchmark: latency.shared
  - benchmark: latency.constant
  - benchmark: latency.local
  - benchmark: latency.cluster
  - benchmark: latency.sm
