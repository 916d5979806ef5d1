# Afterwards: gpufarm compare --benchmark kernel.tiles --by param:COPY --baseline PLAIN
repeats: 3
experiments:
  - kernel: tiles
    file: tiles.cu
    defines: {COPY: [PLAIN, ASYNC]}
    params: {blocks_per_sm: [1, 2, 4]}
    block: 256
    grid: sms * blocks_per_sm
    args:
      sums: {output: float, count: grid * block}
      in: {input: float, count: 1GiB / 4}
      tiles_a_block: {scalar: int, value: floor(1GiB / 16KiB / grid)}
    bytes: floor(1GiB / 16KiB / grid) * grid * 16KiB
    check: {against: {COPY: PLAIN}, tolerance: 1e-6}
