# How many registers can a thread have, and what does spilling cost?
name: spills
experiments:
  - benchmark: local.spill
    params:
      values: 24..288+24
      cap: [64, 256]
