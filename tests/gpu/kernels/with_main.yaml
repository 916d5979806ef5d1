experiments:
  - kernel: row_sums
    file: with_main.cu
    defines: {UNROLL: 1..64+1}
    block: 256
    grid: 1024
    args:
      sums: {output: unsigned, count: grid * block}
      rows: {input: unsigned, count: 64 * grid * block, fill: 3}
      length: {scalar: int, value: 64}
    check: {expect: {sums: 192}}
