// C = A x B for square matrices of floats. A block makes BM x BN of C, and each of its threads
// TM x TN. They go along k in steps of BK, through shared memory.
constexpr int COLUMNS = BN / TN, ROWS = BM / TM, THREADS = ROWS * COLUMNS;

// A thread's columns come in groups of four, so that a warp reads whole lines of shared memory.
__device__ int column_of(int j)
{
    return (j / 4 * COLUMNS + threadIdx.x % COLUMNS) * 4 + j % 4;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    matmul(float *c, const float *a, const float *b, int n)
{
    // The tile of A is transposed. PAD spreads the stores that do so over the banks.
    __shared__ __align__(16) float a_tile[BK][BM + PAD], b_tile[BK][BN];
    a += blockIdx.y * BM * n;
    b += blockIdx.x * BN;
    c += blockIdx.y * BM * n + blockIdx.x * BN;
    const int first_row = threadIdx.x / COLUMNS * TM;
    float sums[TM][TN] = {};
    for (int start = 0; start < n; start += BK) {
        for (int place = 4 * threadIdx.x; place < BM * BK; place += 4 * THREADS) {
            int row = place / BK, k = place % BK;
            float4 four = *(const float4 *)&a[row * n + start + k];
            a_tile[k][row] = four.x;
            a_tile[k + 1][row] = four.y;
            a_tile[k + 2][row] = four.z;
            a_tile[k + 3][row] = four.w;
        }
        for (int place = 4 * threadIdx.x; place < BK * BN; place += 4 * THREADS) {
            int k = place / BN, column = place % BN;
            *(float4 *)&b_tile[k][column] = *(const float4 *)&b[(start + k) * n + column];
        }
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < BK; k++)
#pragma unroll
            for (int i = 0; i < TM; i++)
#pragma unroll
                for (int j = 0; j < TN; j++)
                    sums[i][j] += a_tile[k][first_row + i] * b_tile[k][column_of(j)];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < TM; i++)
#pragma unroll
        for (int j = 0; j < TN; j++)
            c[(first_row + i) * n + column_of(j)] = sums[i][j];
}
