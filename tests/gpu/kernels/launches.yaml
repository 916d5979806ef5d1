# Some variants fit the card, and the others are to be skipped.
experiments:
  - kernel: neighbours
    source: |
      #include <cooperative_groups.h>
      __global__ void neighbours(int *out)
      {
          __shared__ int mine;
          auto cluster = cooperative_groups::this_cluster();
          mine = blockIdx.x;
          cluster.sync();
          out[blockIdx.x] = *cluster.map_shared_rank(&mine, cluster.num_blocks() - 1);
          cluster.sync();
      }
    needs: sm_90
    block: 1
    cluster: [1, 2, 3, 8, 16, 32]
    grid: 64
    args: {out: {output: int, count: grid}}
    check: {expect: {out: i // cluster * cluster + cluster - 1}}

  - kernel: fixed
    source: |
      #include <cooperative_groups.h>
      __global__ void __cluster_dims__(4) fixed(int *out)
      {
          out[blockIdx.x] = cooperative_groups::this_cluster().block_rank();
      }
    needs: sm_90
    block: 1
    grid: [6, 8]
    args: {out: {output: int, count: grid}}
    check: {expect: {out: i % 4}}

  - kernel: reverse
    source: |
      #include <cooperative_groups.h>
      __global__ void reverse(int *out, int *scratch)
      {
          auto grid = cooperative_groups::this_grid();
          scratch[grid.thread_rank()] = grid.thread_rank();
          grid.sync();
          out[grid.thread_rank()] = scratch[grid.num_threads() - 1 - grid.thread_rank()];
      }
    params: {extra: [0, 1]}
    cooperative: true
    block: 256
    grid: sms * resident + extra
    args:
      out: {output: int, count: grid * block}
      scratch: {input: int, count: grid * block}
    check: {expect: {out: grid * block - 1 - i}}

  - kernel: bounded
    source: |
      #include <cuda.h>
      __global__ void __launch_bounds__(128) bounded(int *out, const __grid_constant__ CUtensorMap map)
      {
          *out = 1;
      }
    needs: sm_90
    params: {rows: [8, 256, 512]}
    block: [128, 256]
    grid: 1
    args:
      out: {output: int, count: 1}
      map: {input: float, tensor_map: {dims: [1024, 1024], box: [256, rows]}}
