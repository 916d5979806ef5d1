# Ends by itself after eight seconds.
experiments:
  - kernel: slow
    source: |
      #include <cuda/std/chrono>
      __global__ void slow(int *out)
      {
          using clock = cuda::std::chrono::system_clock;
          for (auto start = clock::now(); clock::now() - start < cuda::std::chrono::seconds(8);) {
          }
          *out = 1;
      }
    block: 1
    grid: 1
    args: {out: {output: int, count: 1}}
