# Do 192 threads hide latency? Which latency?
name: warps
experiments:
  - benchmark: hiding.alu
  - benchmark: hiding.memory
  - benchmark: latency.global # DRAM latency, for Little's law
    params:
      footprint: 128MiB..1GiB*2
