/* What does it cost to run out of registers? */
#include "analysis/report/questions.h"

enum { NO_CAP = 256, LOW_CAP = 64 };
/* A spill's cost moves with the pages that local memory lands on, by up to this much in one run. */
static const double SPILL_SCATTER = 1.2;

/* The most live values that fit under a cap, and the fewest that do not. */
typedef struct {
    Amount fitting, spilling, spilled_bytes;
} Cliff;

static Cliff find_cliff(Answer *answer, int cap)
{
    g_autoptr(GArray) sweep =
        sweep_along(answer, SERIES("local.spill", "spilled"), "values", "cap=%d", cap);
    Cliff cliff = {NO_AMOUNT, NO_AMOUNT, NO_AMOUNT};
    for (guint i = 0; i < sweep->len && isnan(cliff.spilling.value); i++) {
        Step step = g_array_index(sweep, Step, i);
        *(step.y.value > 0 ? &cliff.spilling : &cliff.fitting) = step.x;
        cliff.spilled_bytes = step.y;
    }
    if (isnan(cliff.fitting.value + cliff.spilling.value))
        answer_needs(answer, "local.spill");
    return cliff;
}

static Amount of_kernel(Answer *answer, const char *metric, int cap, Amount values)
{
    return measured(answer, SERIES("local.spill", metric), "cap=%d values=%.0f", cap, values.value);
}

static void describe_limit(Answer *answer)
{
    Amount most = required(answer, SERIES("local.spill", "registers"), "cap=%d", NO_CAP);
    Cliff cliff = find_cliff(answer, NO_CAP);
    if (isnan(cliff.spilling.value)) {
        add_sentence(answer, "At least %s: no kernel that was run needed more.",
                     show_count(answer, most, "register"));
        return;
    }
    if (add_sentence(answer, "%s.", show_count(answer, most, "register")))
        conclude(answer, "the most registers of a thread", phrase(answer, "%.0f", most.value));
    Amount fitting = of_kernel(answer, "updates", NO_CAP, cliff.fitting),
           spilling = of_kernel(answer, "updates", NO_CAP, cliff.spilling);
    Amount cost = quotient(answer, spilling, fitting);
    add_sentence(
        answer,
        "A kernel with %s live floats spills %s a thread, and is %s one with %s, which fit.",
        show(answer, cliff.spilling, AS_COUNT), show(answer, cliff.spilled_bytes, AS_BYTES),
        speed(answer, cost), show(answer, cliff.fitting, AS_COUNT));
    conclude_speed(answer, "a kernel that spills against one that fits", cost);
    if (isfinite(cost.value))
        add_advice(answer, is_slower(cost)
                               ? "Compile with `-Xptxas -v`, and keep spills out of the "
                                 "inner loop."
                               : "A small spill needs no cure.");
    add_row(answer, cliff.fitting, AS_COUNT, "No cap: most live floats that fit");
    add_row(answer, fitting, AS_UPDATES, "No cap: rate with those");
    add_row(answer, spilling, AS_UPDATES, "No cap: rate at the first spill");
    Bracket scatter = {cost.value / SPILL_SCATTER, cost.value * SPILL_SCATTER};
    add_rough_row(answer, cost, AS_RATIO, scatter, "No cap: cost of that spill",
                  "a kernel that spills");
}

/* The same kernel, with and without a cap that buys occupancy. */
static void describe_cap(Answer *answer)
{
    Amount values = find_cliff(answer, LOW_CAP).spilling;
    Amount capped = of_kernel(answer, "updates", LOW_CAP, values),
           uncapped = of_kernel(answer, "updates", NO_CAP, values);
    Amount ratio = quotient(answer, capped, uncapped);
    if (!add_sentence(answer,
                      "Capped at 64 registers, a kernel with %s live floats spills, gets %s an SM "
                      "instead of %s, and is %s without the cap.",
                      show(answer, values, AS_COUNT),
                      show_count(answer, of_kernel(answer, "warps", LOW_CAP, values), "warp"),
                      show(answer, of_kernel(answer, "warps", NO_CAP, values), AS_COUNT),
                      speed(answer, ratio)))
        return;
    conclude_speed(answer, "a cap that spills against no cap", ratio);
    add_advice(answer, is_faster(ratio)
                           ? "A cap (__launch_bounds__, -maxrregcount) can pay even if "
                             "it spills."
                           : "Do not buy occupancy with a cap (__launch_bounds__, "
                             "-maxrregcount) that makes the kernel spill.");
    add_row(answer, capped, AS_UPDATES, "Cap of 64: rate at the first spill");
    add_row(answer, uncapped, AS_UPDATES, "The same kernel with no cap");
}

void ask_spills(Answer *answer)
{
    describe_limit(answer);
    describe_cap(answer);
    if (answer->text->len > 0)
        add_method(answer, "The inner loop does one FMA on each live float and nothing else, so "
                           "this is the worst case: a value that is seldom used spills for less.");
}
