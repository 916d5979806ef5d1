# Do I need 3 or 4 blocks an SM, or do out-of-step warps do as well?
name: blocks
experiments:
  - benchmark: hiding.blocks
    params:
      warps: 24
      blocks: [1, 2, 3, 4, 6, 8]
      sync: [none, barrier]
      start: [in-step, staggered]
