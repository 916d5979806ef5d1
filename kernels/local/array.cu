#include "kernels/local/private_array.cuh"

/* Registers and shared memory run out early, and small blocks make the most of them. */
enum { SMALL_BLOCK = 128, LARGE_BLOCK = 512 };

/* Element i is array[i * STRIDE]. */
template <class T, int STRIDE, Index INDEX>
DEVICE void in_memory(BlockLog *logs, Work work, T *array)
{
#pragma unroll 1
    for (uint32_t i = 0; i < work.count; i++)
        set(array[i * STRIDE], i);
    log_start(logs);
#pragma unroll 1
    for (uint32_t pass = 0; pass < work.passes; pass++) {
        /* The same address in each pass, but the compiler cannot know, and so cannot keep an
         * element in a register. */
        T *base = array + pass * work.zero;
#pragma unroll 4
        for (uint32_t group = 0; group < (INDEX == constant ? GROUP : work.count); group += GROUP) {
#pragma unroll
            for (int member = 0; member < GROUP; member++) {
                uint32_t i = group + member;
                T &element =
                    INDEX == constant || INDEX == unrolled
                        ? (base + size_t(group) * STRIDE)[member * STRIDE]
                        : base[((i + first_element<INDEX>(work)) & (work.count - 1)) * STRIDE];
                element = updated(element, work.one);
            }
        }
    }
    log_end(logs);
    uint32_t output = 0;
#pragma unroll 1
    for (uint32_t i = 0; i < work.count; i++)
        output += total(array[i * STRIDE]) * element_weight(i);
    log_output(logs, output);
}

template <class T, int COUNT, Index INDEX> DEVICE void registers(BlockLog *logs, Work work, T *)
{
    in_registers<T, COUNT, INDEX>(logs, work);
}

template <class T, int COUNT, Index INDEX> DEVICE void local(BlockLog *logs, Work work, T *)
{
    T array[COUNT];
    in_memory<T, 1, INDEX>(logs, work, array);
}

template <class T, int, Index INDEX> DEVICE void shared(BlockLog *logs, Work work, T *)
{
    extern __shared__ float2 arrays[];
    in_memory<T, SMALL_BLOCK, INDEX>(logs, work, (T *)arrays + threadIdx.x);
}

template <class T, int, Index INDEX> DEVICE void interleaved(BlockLog *logs, Work work, T *buffer)
{
    T *array = buffer + size_t(blockIdx.x) * LARGE_BLOCK * work.count + threadIdx.x;
    in_memory<T, LARGE_BLOCK, INDEX>(logs, work, array);
}

template <class T, int, Index INDEX> DEVICE void contiguous(BlockLog *logs, Work work, T *buffer)
{
    T *array = buffer + (size_t(blockIdx.x) * LARGE_BLOCK + threadIdx.x) * work.count;
    in_memory<T, 1, INDEX>(logs, work, array);
}

/* `size` is 0 for the homes whose code does not depend on it. */
#define ARRAY(home, T, width, size, index)                                                         \
    KERNEL home##_##width##_##size##_##index(BlockLog *logs, T *buffer, uint32_t count,            \
                                             uint32_t passes, uint32_t zero, uint32_t one)         \
    {                                                                                              \
        home<T, size, index>(logs, {count, passes, zero, float(one)}, buffer);                     \
    }
#define INDEXINGS(home, T, width, size)                                                            \
    ARRAY(home, T, width, size, constant)                                                          \
    ARRAY(home, T, width, size, unrolled)                                                          \
    ARRAY(home, T, width, size, uniform)                                                           \
    ARRAY(home, T, width, size, lane)
#define WIDTHS(home, size) INDEXINGS(home, float, 4, size) INDEXINGS(home, float2, 8, size)

WIDTHS(registers, 4)
WIDTHS(registers, 8)
WIDTHS(registers, 16)
WIDTHS(registers, 32)
WIDTHS(registers, 64)
INDEXINGS(registers, float, 4, 128)
WIDTHS(local, 4)
WIDTHS(local, 8)
WIDTHS(local, 16)
WIDTHS(local, 32)
WIDTHS(local, 64)
WIDTHS(local, 128)
WIDTHS(local, 256)
WIDTHS(local, 512)
WIDTHS(local, 1024)
WIDTHS(local, 2048)
WIDTHS(local, 4096)
WIDTHS(shared, 0)
WIDTHS(interleaved, 0)
WIDTHS(contiguous, 0)
