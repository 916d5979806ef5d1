# With STORE=0 the result is never stored, and gpufarm warns of it.
experiments:
  - kernel: unstored
    file: unstored.cu
    defines: {STORE: [0, 1]}
    block: 256
    grid: sms * 32
    args:
      out: {output: float, count: grid * block}
      in: {input: float, count: grid * block}
      steps: {scalar: int, value: 16384}
    operations: 2 * 16384 * grid * block
