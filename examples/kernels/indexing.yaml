# Afterwards: gpufarm compare --benchmark kernel.indexing --by param:INDEX --baseline CONSTANT
repeats: 3
experiments:
  - kernel: indexing
    file: indexing.cu
    defines: {INDEX: [CONSTANT, RUN_TIME]}
    block: 256
    grid: sms * 32
    args:
      out: {output: float, count: grid * block}
      in: {input: float, count: grid * block}
      rounds: {scalar: int, value: 256}
      offset: {scalar: int, value: 0}
    operations: 2 * 32 * 256 * grid * block
    check: {against: {INDEX: CONSTANT}}
