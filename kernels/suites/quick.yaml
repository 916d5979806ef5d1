# A first look at a card, in seconds.
name: quick
targets:
  unmatched: skip
experiments:
  - benchmark: latency.global
    params:
      footprint: [4KiB..1GiB*2, 40MiB]
  - benchmark: bandwidth.dram
  - benchmark: async.pipeline
    params:
      mechanism: [plain, cp.async.16, bulk]
      blocks: [1, 3]
  - benchmark: local.array
    params:
      elements: 64
  - benchmark: host.latency
    params:
      footprint: 16KiB..256MiB*4
  - benchmark: host.bandwidth
    params:
      operation: read
      threads: [1, 2]
      footprint: 256MiB
