# Each entry's outputs are checked. check_kernels.py writes the .npy files.
experiments:
  - kernel: narrow
    source: |
      #include <cuda_bf16.h>
      #include <cuda_fp16.h>
      #include <cuda_fp8.h>
      __global__ void narrow(__nv_fp8_e4m3 *e4m3, __nv_fp8_e5m2 *e5m2, half *halves,
                             nv_bfloat16 *brains, const double *in)
      {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          e4m3[i] = __nv_fp8_e4m3(in[i]);
          e5m2[i] = __nv_fp8_e5m2(in[i]);
          halves[i] = __double2half(in[i]);
          brains[i] = __double2bfloat16(in[i]);
      }
    block: 256
    grid: 256
    args:
      e4m3: {output: fp8_e4m3, count: 65536}
      e5m2: {output: fp8_e5m2, count: 65536}
      halves: {output: half, count: 65536}
      brains: {output: bfloat16, count: 65536}
      in: {input: double, count: 65536, fill: &all (i % 2048 - 1024) * 2 ** (i // 2048 - 27)}
    check: {expect: {e4m3: *all, e5m2: *all, halves: *all, brains: *all}}

  - kernel: structs
    source: |
      #include <cuda_fp16.h>
      #include <cuda_fp8.h>
      struct Empty {};
      struct View { const float *data; short stride; };
      struct Params {
          char flag; View in; float4 bias; half scale; __nv_fp8_e4m3 tiny; int steps[3];
          float *out; const float *same, *none;
      };
      __global__ void structs(Empty, Params p, half last)
      {
          int i = threadIdx.x;
          if (p.flag == 7 && p.same == p.in.data && !p.none)
              p.out[i] = float(p.scale) * p.in.data[i * p.in.stride] + p.bias.w + float(p.tiny) +
                         p.steps[2] + float(last);
      }
    block: 512
    grid: 1
    args:
      nothing: {struct: {}}
      p:
        struct:
          flag: {scalar: int8, value: 7}
          in: {struct: {data: {input: float, fill: squares.npy}, stride: {scalar: int16, value: 2}}}
          bias: {struct: {xyzw: {scalar: float, value: [1, 2, 3, 4]}}, align: 16}
          scale: {scalar: half, value: 0.5}
          tiny: {scalar: fp8_e4m3, value: 0.25}
          steps: {scalar: int, value: [10, 20, 30]}
          out: {output: float, count: 512}
          same: {pointer: p.in.data}
          none: {pointer: nullptr}
      last: {scalar: half, value: 100}
    check: {expect: {p.out: sums.npy}}

  - kernel: maps
    source: |
      #include <cuda.h>
      #include <cuda_fp16.h>
      struct Params { int row; CUtensorMap map; };
      // Fetches 8 rows of 128 bytes twice: swizzled, and as they are.
      __global__ void maps(float *out, const __grid_constant__ Params p, const CUtensorMap *plain)
      {
          __shared__ alignas(1024) half tiles[2][8][64];
          __shared__ unsigned long long barrier;
          unsigned full = __cvta_generic_to_shared(&barrier), i = threadIdx.x, y = i / 64, x = i % 64;
          if (i == 0) {
              asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async;"
                           "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 2048;" ::"r"(full));
              for (int t = 0; t < 2; t++)
                  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                               " [%0], [%1, {0, %2}], [%3];" ::"r"(unsigned(__cvta_generic_to_shared(tiles[t]))),
                               "l"(t ? plain : &p.map), "r"(p.row), "r"(full) : "memory");
          }
          __syncthreads();
          for (int done = 0, tries = 0; !done && tries < 1000; tries++)
              asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
                           : "=r"(done) : "r"(full) : "memory");
          out[i] = float(tiles[0][y][x ^ y * 8]) + float(tiles[1][y][x]);
      }
    needs: sm_90
    block: 512
    grid: 1
    args:
      out: {output: float, count: 512}
      p:
        struct:
          row: {scalar: int, value: 8}
          map:
            input: half
            count: 16 * 80
            fill: index
            tensor_map: {dims: [64, 16], strides: 160, box: [64, 8], swizzle: 128, l2_promotion: 128}
      plain: {pointer: p.map, tensor_map: {dims: [64, 16], strides: 160, box: [64, 8], by: pointer}}
    check: {expect: {out: 2 * ((8 + i // 64) * 80 + i % 64)}}
