# What can this card move, and what does poor coalescing cost?
name: bandwidth
experiments:
  - benchmark: bandwidth.dram
  - benchmark: bandwidth.cache
  - benchmark: bandwidth.stride
  - benchmark: bandwidth.link
