# All that `gpufarm report` needs. Each entry after a benchmark's first turns one more axis.
name: full
targets:
  unmatched: skip
experiments:
  - benchmark: latency.global
  - benchmark: latency.global
    params: {footprint: [16KiB, 1MiB, 8MiB, 256MiB], operator: [cg, cs, cv, nc]}
  - benchmark: latency.global
    params: {footprint: [16KiB, 8MiB, 40MiB, 256MiB], sm: first}
  - benchmark: latency.shared
  - benchmark: latency.constant
  - benchmark: latency.local
  - benchmark: latency.cluster
  - benchmark: latency.sm

  - benchmark: hiding.alu
  - benchmark: hiding.memory
  - benchmark: hiding.memory
    params: {warps: [4, 8, 16, 32], loads: [2, 8], width: [8, 16]}
  - benchmark: hiding.memory
    params: {warps: [6, 32], loads: 4, width: 16, arithmetic: 32..2048*4}
  - benchmark: hiding.blocks
  - benchmark: hiding.blocks
    params: {warps: [8, 16, 32], blocks: [1, 4], start: in-step}
  - benchmark: hiding.blocks
    params: {blocks: [1, 4], start: in-step, arithmetic: [0, 32, 512]}

  - benchmark: overlap.load
  - benchmark: overlap.load
    params: {work: independent, arithmetic: 0, loads: 1..64*2, lanes: [1, 32]}
  - benchmark: overlap.load
    params: {work: independent, arithmetic: 0, loads: 64, lanes: [4, 16]}
  - benchmark: overlap.load
    params: {work: independent, arithmetic: [0, 128], footprint: [1MiB, 8MiB, 256MiB]}
  - benchmark: overlap.store
  - benchmark: overlap.store
    params: {burst: 1024, pattern: coalesced, width: 8}
  - benchmark: overlap.dead-code
    params: {arithmetic: 256..16384*4}

  - benchmark: async.pipeline
    params: {blocks: [1, 2, 3]}
  - benchmark: async.pipeline
    params: {tile: 2KiB..32KiB*2, stages: 2, blocks: 1}
  - benchmark: async.pipeline
    params:
      mechanism: &contenders [plain, prefetch, cp.async.16, bulk]
      tile: [2KiB, 8KiB]
      stages: 1
      blocks: 1..16*2
  - benchmark: async.pipeline
    params: {mechanism: *contenders, tile: 4KiB, stages: [1, 2, 4, 8], blocks: 1}
  - benchmark: async.pipeline
    params: {mechanism: *contenders, blocks: [1, 3], arithmetic: 64..4096*4}
  - benchmark: async.latency
  - benchmark: async.latency
    params: {size: 8KiB, source: same}
  - benchmark: async.issue
  - benchmark: async.issue
    params: {issuer: [thread, block], alignment: [4, 16], completion: barrier, source: [dram, same]}
  - benchmark: async.producer
    params: {arithmetic: [0, 256, 1024, 4096]}
  - benchmark: async.producer
    params: {producer: [all, warp], mechanism: cp.async, consumers: [1, 2, 8], arithmetic: 1024}
  - benchmark: async.producer
    params: {producer: thread, mechanism: bulk, tile: 4KiB..32KiB*2, stages: [1, 2, 3], arithmetic: 0}

  - benchmark: local.array
    params: {index: [unrolled, uniform, lane]}
  - benchmark: local.array
    params: {elements: 128, index: [unrolled, uniform, lane]}
  - benchmark: local.array
    params: {elements: 64, index: constant}
  - benchmark: local.array
    params: {elements: [16, 64], width: 8}
  - benchmark: local.spill

  - benchmark: bandwidth.dram
  - benchmark: bandwidth.cache
  - benchmark: bandwidth.stride
  - benchmark: bandwidth.link

  - benchmark: host.latency
  - benchmark: host.bandwidth
  - benchmark: host.bandwidth
    params: {operation: read, threads: 1, footprint: [1MiB, 8MiB, 64MiB]}
