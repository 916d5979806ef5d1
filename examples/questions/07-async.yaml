# When does cp.async or TMA beat load-then-store, and when does it lose?
name: async
experiments:
  - benchmark: async.pipeline # deeper and deeper
    params:
      mechanism: &contenders [plain, prefetch, cp.async.16, bulk]
      tile: 4KiB
      stages: [1, 2, 4, 8]
      blocks: 1
  - benchmark: async.pipeline # equal bytes in flight
    params:
      mechanism: *contenders
      tile: [2KiB, 8KiB]
      stages: 1
      blocks: 1..8*2
  - benchmark: async.latency
