// A matrix product with CuTe: C (m by n) = A (m by k) times the transpose of B (n by k), all by
// rows. Tiles go through shared memory with cp.async, and from there to the tensor cores with
// ldmatrix.
#include <cute/tensor.hpp>

using namespace cute;

constexpr int TILE_K = 64;

// Eight rows of 16 bytes lie in different banks.
template <int ROWS> constexpr auto staged_tiles()
{
    auto atom = composition(Swizzle<3, 3, 3>{}, Layout<Shape<_8, _64>, Stride<_64, _1>>{});
    return tile_to_shape(atom, Shape<Int<ROWS>, Int<TILE_K>, Int<STAGES>>{});
}

template <class Element> __device__ auto matrix(Element *data, int rows, int columns)
{
    return make_tensor(make_gmem_ptr(data), make_shape(rows, columns), LayoutRight{});
}

__global__ void __launch_bounds__(128)
    cute_gemm(float *c, const half_t *a, const half_t *b, int m, int n, int k)
{
    extern __shared__ __align__(128) half_t shared[];
    Tensor shared_a = make_tensor(make_smem_ptr(shared), staged_tiles<TILE_M>());
    Tensor shared_b = make_tensor(make_smem_ptr(shared + size(shared_a)), staged_tiles<TILE_N>());

    auto tile = Shape<Int<TILE_M>, Int<TILE_N>, Int<TILE_K>>{};
    auto place = make_coord(blockIdx.x, blockIdx.y, _);
    Tensor tiles_a = local_tile(matrix(a, m, k), tile, place, Step<_1, X, _1>{});
    Tensor tiles_b = local_tile(matrix(b, n, k), tile, place, Step<X, _1, _1>{});
    Tensor tile_c = local_tile(matrix(c, m, n), tile, place, Step<_1, _1, X>{});

    auto fetcher =
        make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, half_t>{},
                        Layout<Shape<_16, _8>, Stride<_8, _1>>{}, Layout<Shape<_1, _8>>{});
    auto my_fetch = fetcher.get_slice(threadIdx.x);
    int steps = k / TILE_K;
    auto fetch = [&](int step) {
        if (step < steps) {
            copy(fetcher, my_fetch.partition_S(tiles_a)(_, _, _, step),
                 my_fetch.partition_D(shared_a)(_, _, _, step % STAGES));
            copy(fetcher, my_fetch.partition_S(tiles_b)(_, _, _, step),
                 my_fetch.partition_D(shared_b)(_, _, _, step % STAGES));
        }
        cp_async_fence();
    };

    auto mma = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2, _2>>{},
                              Tile<_32, _32, _16>{});
    auto my_mma = mma.get_slice(threadIdx.x);
    Tensor part_a = my_mma.partition_fragment_A(shared_a(_, _, 0));
    Tensor part_b = my_mma.partition_fragment_B(shared_b(_, _, 0));
    Tensor sums = my_mma.partition_fragment_C(tile_c);
    clear(sums);
    Copy_Atom<SM75_U32x4_LDSM_N, half_t> load;
    auto my_a = make_tiled_copy_A(load, mma).get_slice(threadIdx.x);
    auto my_b = make_tiled_copy_B(load, mma).get_slice(threadIdx.x);

    for (int step = 0; step < STAGES - 1; step++)
        fetch(step);
    for (int step = 0; step < steps; step++) {
        cp_async_wait<STAGES - 2>();
        __syncthreads();
        fetch(step + STAGES - 1);
        copy(load, my_a.partition_S(shared_a)(_, _, _, step % STAGES), my_a.retile_D(part_a));
        copy(load, my_b.partition_S(shared_b)(_, _, _, step % STAGES), my_b.retile_D(part_b));
        gemm(mma, part_a, part_b, sums);
    }
    copy(sums, my_mma.partition_C(tile_c));
}
