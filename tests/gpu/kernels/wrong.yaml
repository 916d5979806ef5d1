experiments:
  - kernel: wrong
    source: |
      __global__ void wrong(float *out)
      {
          out[threadIdx.x] = 3 + (threadIdx.x >= 777 ? ERROR / 1000.0f : 0);
      }
    defines: {ERROR: [0, 2, 2000]}
    block: 1024
    grid: 1
    args: {out: {output: float, count: 1024}}
    check: {against: {ERROR: 0}, tolerance: 1e-3}
