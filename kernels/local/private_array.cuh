/* An array that a thread has to itself, and its updates when the compiler may keep it in registers.
 */
#pragma once

#include "kernels/cuda/device.cuh"

enum { GROUP = 4 };
enum Index { constant, unrolled, uniform, lane };

/* `zero` and `one` are what they say, but only the host knows that. */
struct Work {
    uint32_t count, passes, zero;
    float one;
};

/* An element of 8 B is two floats. A double would measure the FP64 units on most cards. */
DEVICE void set(float &element, float value)
{
    element = value;
}

DEVICE void set(float2 &element, float value)
{
    element = make_float2(value, value + 1);
}

DEVICE float updated(float element, float one)
{
    return fmaf(element, one, one);
}

DEVICE float2 updated(float2 element, float one)
{
    return make_float2(fmaf(element.x, one, one), fmaf(element.y, one, one));
}

DEVICE uint32_t total(float element)
{
    return uint32_t(element);
}

DEVICE uint32_t total(float2 element)
{
    return uint32_t(element.x) + uint32_t(element.y);
}

template <Index INDEX> DEVICE uint32_t first_element(const Work &work)
{
    return INDEX == lane ? threadIdx.x : work.zero;
}

/* Registers have no addresses. A run-time index means testing every element in turn. */
template <class T, int COUNT, Index INDEX> DEVICE void in_registers(BlockLog *logs, Work work)
{
    constexpr int USED = INDEX == constant ? GROUP : COUNT;
    T array[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        set(array[i], i + in_each_lane(work.zero));
    log_start(logs);
    if constexpr (INDEX == constant || INDEX == unrolled) {
#pragma unroll(USED * sizeof(T) < 1024 ? 1024 / (USED * sizeof(T)) : 1)
        for (uint32_t pass = 0; pass < work.passes; pass++)
#pragma unroll
            for (int i = 0; i < USED; i++)
                array[i] = updated(array[i], work.one);
    } else {
#pragma unroll 1
        for (uint32_t step = 0; step < work.passes * COUNT; step++) {
            uint32_t chosen = (step + first_element<INDEX>(work)) % COUNT;
#pragma unroll
            for (int i = 0; i < COUNT; i++) {
                T next = updated(array[i], work.one);
                array[i] = i == chosen ? next : array[i];
            }
        }
    }
    log_end(logs);
    uint32_t output = 0;
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        output += total(array[i]) * element_weight(i);
    log_output(logs, output);
}
