/* A formula that has been parsed, in postfix order. Compiled both as C and as CUDA, since the card
 * works out a formula of the index for each element of a buffer. */
#pragma once

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__ inline
#else
#define HOST_AND_DEVICE static inline
#endif

/* Each operand but the last takes at least one more byte, for its operator. */
enum { MAX_FORMULA_BYTES = 200, MAX_FORMULA_OPERANDS = MAX_FORMULA_BYTES / 2 };

typedef enum {
    OP_NUMBER,
    OP_INDEX,
    /* With one operand. */
    OP_NEGATE,
    OP_NOT,
    OP_CEIL,
    OP_FLOOR,
    OP_ABS,
    OP_SQRT,
    OP_EXP,
    OP_LOG,
    OP_LOG2,
    OP_SIN,
    OP_COS,
    /* With two. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_REMAINDER,
    OP_POWER,
    OP_MIN,
    OP_MAX,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_AND,
    OP_OR,
} FormulaOp;

typedef struct {
    FormulaOp op;
    double number;
} FormulaStep;

/* The middle of a < b < c is there twice, with an `and`. */
typedef struct {
    uint32_t length;
    FormulaStep steps[2 * MAX_FORMULA_BYTES];
} Formula;

HOST_AND_DEVICE double formula_apply_unary(FormulaOp op, double a)
{
    switch (op) {
    case OP_NEGATE:
        return -a;
    case OP_NOT:
        return a == 0;
    case OP_CEIL:
        return ceil(a);
    case OP_FLOOR:
        return floor(a);
    case OP_ABS:
        return fabs(a);
    case OP_SQRT:
        return sqrt(a);
    case OP_EXP:
        return exp(a);
    case OP_LOG:
        return log(a);
    case OP_LOG2:
        return log2(a);
    case OP_SIN:
        return sin(a);
    default:
        return cos(a);
    }
}

/* A card's pow() may be off in its last bits, even where the result is a whole number. */
HOST_AND_DEVICE double formula_power(double base, double exponent)
{
    double power = pow(base, exponent);
    return base == floor(base) && exponent == fabs(floor(exponent)) ? round(power) : power;
}

HOST_AND_DEVICE double formula_apply_binary(FormulaOp op, double a, double b)
{
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_FLOOR_DIVIDE:
        return floor(a / b);
    case OP_REMAINDER:
        return fmod(a, b);
    case OP_POWER:
        return formula_power(a, b);
    case OP_MIN:
        return fmin(a, b);
    case OP_MAX:
        return fmax(a, b);
    case OP_EQUAL:
        return a == b;
    case OP_UNEQUAL:
        return a != b;
    case OP_LESS:
        return a < b;
    case OP_AT_MOST:
        return a <= b;
    case OP_GREATER:
        return a > b;
    case OP_AT_LEAST:
        return a >= b;
    case OP_AND:
        return a != 0 && b != 0;
    default:
        return a != 0 || b != 0;
    }
}

HOST_AND_DEVICE double formula_run(const Formula *formula, double index)
{
    double below[MAX_FORMULA_OPERANDS], top = 0;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < formula->length; i++) {
        FormulaStep step = formula->steps[i];
        if (step.op <= OP_INDEX) {
            below[depth++] = top;
            top = step.op == OP_INDEX ? index : step.number;
        } else if (step.op < OP_ADD) {
            top = formula_apply_unary(step.op, top);
        } else if (depth > 0) {
            top = formula_apply_binary(step.op, below[--depth], top);
        }
    }
    return top;
}
