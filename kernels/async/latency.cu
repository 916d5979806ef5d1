#include "kernels/async/single_copy.cuh"

struct Tensor {
    const void *map;
    uint32_t first_box;
};

template <int LOADS> DEVICE void through_registers(Probe *probe, Copies copies, Tensor)
{
    time_copies(probe, copies, [&](uint32_t, uint32_t, const uint4 *from) {
        if (threadIdx.x * 16 < copies.bytes) {
            uint4 held[LOADS];
#pragma unroll
            for (int i = 0; i < LOADS; i++)
                held[i] = __ldcg(from + i * THREADS + threadIdx.x);
#pragma unroll
            for (int i = 0; i < LOADS; i++)
                shared_vectors[i * THREADS + threadIdx.x] = held[i];
        }
        await_block();
    });
}

template <int BYTES> DEVICE void with_cp_async(Probe *probe, Copies copies, Tensor)
{
    time_copies(probe, copies, [&](uint32_t, uint32_t, const uint4 *from) {
#pragma unroll 4
        for (uint32_t offset = threadIdx.x * BYTES; offset < copies.bytes;
             offset += THREADS * BYTES)
            cp_async<BYTES>((char *)shared_vectors + offset, (const char *)from + offset);
        cp_async_commit();
        cp_async_wait<0>(0);
        await_block();
    });
}

template <bool TENSOR> DEVICE void with_tma(Probe *probe, Copies copies, Tensor tensor)
{
    __shared__ Barrier arrival;
    if (threadIdx.x == 0)
        arrival.init(1);
    time_copies(probe, copies, [&](uint32_t n, uint32_t tile, const uint4 *from) {
        if (threadIdx.x == 0 && TENSOR)
            copy_tensor(shared_vectors, tensor.map,
                        tensor_row(tensor.first_box + tile, copies.bytes), copies.bytes, &arrival);
        else if (threadIdx.x == 0)
            copy_bulk(shared_vectors, from, copies.bytes, &arrival);
        arrival.wait(n);
    });
}

#define COPY(name, function, variant)                                                              \
    KERNEL __launch_bounds__(THREADS, 1)                                                           \
        name(Probe *probe, const uint4 *data, uint32_t bytes, uint32_t count_a_lap,                \
             uint32_t source, const void *tensor_map, uint32_t first_box)                          \
    {                                                                                              \
        function<variant>(probe, {data, bytes, count_a_lap, source}, {tensor_map, first_box});     \
    }

COPY(plain_1, through_registers, 1)
COPY(plain_2, through_registers, 2)
COPY(plain_4, through_registers, 4)
COPY(plain_8, through_registers, 8)
COPY(plain_16, through_registers, 16)
COPY(cp_async_4_0, with_cp_async, 4)
COPY(cp_async_16_0, with_cp_async, 16)
COPY(bulk_0, with_tma, false)
COPY(tensor_0, with_tma, true)
