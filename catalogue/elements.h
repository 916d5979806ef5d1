/* The numbers in the buffers of a user's kernel. Compiled both as C and as CUDA. */
#pragma once

#include "catalogue/formula_steps.h"

#include <string.h>

typedef enum {
    SIGNED,
    UNSIGNED,
    FLOATING,        /* IEEE's; of one byte, it is E5M2 */
    BRAIN_FLOATING,  /* bfloat16 */
    FINITE_FLOATING, /* E4M3, which has no infinity */
} Encoding;

typedef struct {
    uint32_t bytes;
    Encoding encoding;
} ElementFormat;

typedef enum { TO_NEAREST, TOWARD_ZERO } Rounding;

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

typedef struct {
    int fraction_bits, bias;
    uint64_t sign, largest; /* the bits of the sign, and of the largest finite number */
} FloatLayout;

HOST_AND_DEVICE FloatLayout float_layout(ElementFormat format)
{
    FloatLayout e4m3 = {3, 7, 0x80, 0x7E}, e5m2 = {2, 15, 0x80, 0x7B};
    FloatLayout half = {10, 15, 0x8000, 0x7BFF}, brain = {7, 127, 0x8000, 0x7F7F};
    FloatLayout single = {23, 127, 0x80000000, 0x7F7FFFFF};
    if (format.bytes == 1)
        return format.encoding == FINITE_FLOATING ? e4m3 : e5m2;
    if (format.bytes == 2)
        return format.encoding == BRAIN_FLOATING ? brain : half;
    return single;
}

HOST_AND_DEVICE uint64_t narrow_float(ElementFormat format, double value, Rounding rounding)
{
    FloatLayout layout = float_layout(format);
    if (value != value)
        return layout.sign - 1;
    uint64_t wide, one = 1ULL << DOUBLE_FRACTION_BITS;
    memcpy(&wide, &value, sizeof wide);
    int exponent = (int)(wide << 1 >> (DOUBLE_FRACTION_BITS + 1)) - DOUBLE_BIAS + layout.bias;
    int dropped = DOUBLE_FRACTION_BITS - layout.fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    dropped = dropped < 63 ? dropped : 63;
    uint64_t significand = one | (wide & (one - 1));
    if (rounding == TO_NEAREST)
        significand += (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
    /* The leading one, and any carry, add to the exponent. */
    uint64_t bits = (uint64_t)(exponent < 1 ? 0 : exponent - 1) << layout.fraction_bits;
    bits += significand >> dropped;
    if (bits > layout.largest)
        bits = layout.largest + (rounding == TO_NEAREST && format.encoding != FINITE_FLOATING);
    return wide >> 63 ? bits | layout.sign : bits;
}

HOST_AND_DEVICE double widen_float(ElementFormat format, uint64_t bits)
{
    FloatLayout layout = float_layout(format);
    uint64_t magnitude = bits & (layout.sign - 1), one = 1ULL << layout.fraction_bits;
    int exponent = (int)(magnitude >> layout.fraction_bits);
    double value = ldexp((double)((exponent ? one : 0) | (magnitude & (one - 1))),
                         (exponent ? exponent : 1) - layout.bias - layout.fraction_bits);
    if (magnitude > layout.largest)
        value = magnitude % one == 0 ? INFINITY : NAN;
    return bits & layout.sign ? -value : value;
}

HOST_AND_DEVICE int element_spare_bits(ElementFormat format)
{
    return 64 - 8 * (int)format.bytes;
}

/* An integer is cut toward zero, and wraps around. */
HOST_AND_DEVICE uint64_t element_encode(ElementFormat format, double value, Rounding rounding)
{
    uint64_t bits = 0;
    if (format.encoding >= FLOATING && format.bytes < sizeof value)
        bits = narrow_float(format, value, rounding);
    else if (format.encoding >= FLOATING)
        memcpy(&bits, &value, sizeof bits);
    else if (value >= -0x1p63 && value < 0x1p64)
        bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    return bits << element_spare_bits(format) >> element_spare_bits(format);
}

HOST_AND_DEVICE int64_t element_extend_sign(ElementFormat format, uint64_t bits)
{
    return (int64_t)(bits << element_spare_bits(format)) >> element_spare_bits(format);
}

HOST_AND_DEVICE double element_decode(ElementFormat format, uint64_t bits)
{
    if (format.encoding == UNSIGNED)
        return (double)bits;
    if (format.encoding == SIGNED)
        return (double)element_extend_sign(format, bits);
    if (format.bytes < sizeof(double))
        return widen_float(format, bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

HOST_AND_DEVICE int element_formats_equal(ElementFormat a, ElementFormat b)
{
    return a.bytes == b.bytes && a.encoding == b.encoding;
}
