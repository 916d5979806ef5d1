experiments:
  - kernel: trap
    source: |
      __global__ void trap(int *out, int point)
      {
          if (point == 2)
              __trap();
          *out = point;
      }
    params: {point: [1, 2, 3]}
    block: 1
    grid: 1
    args: {out: {output: int, count: 1}, point: {scalar: int, value: point}}
