/* What the kernels of buffers.cu are told, and what they do with each element. Compiled both as C
 * and as CUDA. */
#pragma once

#include "catalogue/elements.h"
#include "kernels/harness/patterns.h"

typedef enum { FILL_CONSTANT, FILL_INDEX, FILL_RANDOM, FILL_FORMULA, FILL_CONTENTS } Fill;

typedef struct {
    uint64_t address, count;
    ElementFormat format;
    Fill fill;
    uint32_t seed;
    double value; /* the constant; or what index and random stay below, unless it is 0 */
    /* These two are in the host's memory. */
    const Formula *formula;
    const void *contents;
} Buffer;

/* The elements that a search has picked out. */
typedef struct {
    unsigned long long count;
    unsigned long long first; /* its index, with every bit flipped, so that zeros mean none */
} Mismatches;

typedef struct {
    Mismatches mismatches;
    Buffer buffer, expected;
    double tolerance;
    Formula formula; /* the buffer's */
} BufferJob;

/* NOLINTBEGIN(performance-no-int-to-ptr) */
HOST_AND_DEVICE uint64_t buffer_load(const Buffer *buffer, uint64_t i)
{
    switch (buffer->format.bytes) {
    case 1:
        return ((const uint8_t *)buffer->address)[i];
    case 2:
        return ((const uint16_t *)buffer->address)[i];
    case 4:
        return ((const uint32_t *)buffer->address)[i];
    default:
        return ((const uint64_t *)buffer->address)[i];
    }
}

HOST_AND_DEVICE void buffer_store(const Buffer *buffer, uint64_t i, uint64_t bits)
{
    if (buffer->format.bytes == 1)
        ((uint8_t *)buffer->address)[i] = bits;
    else if (buffer->format.bytes == 2)
        ((uint16_t *)buffer->address)[i] = bits;
    else if (buffer->format.bytes == 4)
        ((uint32_t *)buffer->address)[i] = bits;
    else
        ((uint64_t *)buffer->address)[i] = bits;
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* Rounds toward zero, so that what was below a bound stays so. */
HOST_AND_DEVICE uint64_t random_element(const Buffer *buffer, uint64_t i)
{
    uint32_t high = scramble((uint32_t)i + scramble(buffer->seed + (uint32_t)(i >> 32) * 64));
    uint64_t bits = (uint64_t)high << 32 | scramble(high + 1);
    ElementFormat format = buffer->format;
    double bound = buffer->value;
    if (format.encoding >= FLOATING)
        return element_encode(format, (double)(bits >> 11) * 0x1p-53 * (bound ? bound : 1),
                              TOWARD_ZERO);
    if (bound)
        bits = (uint64_t)((__uint128_t)bits * (uint64_t)bound >> 64);
    return bits << element_spare_bits(format) >> element_spare_bits(format);
}

HOST_AND_DEVICE uint64_t buffer_filling(const Buffer *buffer, const Formula *formula, uint64_t i)
{
    if (buffer->fill == FILL_RANDOM)
        return random_element(buffer, i);
    if (buffer->fill == FILL_INDEX)
        return element_encode(
            buffer->format, (double)(buffer->value ? i % (uint64_t)buffer->value : i), TOWARD_ZERO);
    double value = buffer->fill == FILL_FORMULA ? formula_run(formula, (double)i) : buffer->value;
    return element_encode(buffer->format, value, TO_NEAREST);
}

HOST_AND_DEVICE int buffer_differs(const Buffer *buffer, const Buffer *expected, double tolerance,
                                   uint64_t i)
{
    uint64_t bits = buffer_load(buffer, i), expected_bits = buffer_load(expected, i);
    if (element_formats_equal(buffer->format, expected->format)) {
        /* Large integers can differ and still decode alike. */
        if (bits == expected_bits || (tolerance == 0 && buffer->format.encoding < FLOATING))
            return bits != expected_bits;
    }
    double value = element_decode(buffer->format, bits);
    double right = element_decode(expected->format, expected_bits);
    if (!isfinite(right))
        return isnan(right) ? !isnan(value) : value != right;
    return !(fabs(value - right) <= tolerance * fmax(1.0, fabs(right)));
}
