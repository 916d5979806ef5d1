# Private array: registers, local, shared or global? Is local memory coalesced?
name: arrays
experiments:
  - benchmark: local.array
    params:
      elements: 4..4096*4
      index: [unrolled, uniform, lane]
