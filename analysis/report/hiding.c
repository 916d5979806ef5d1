/* How many warps and blocks does it take to hide latency? */
#include "analysis/report/questions.h"

static const double NEARLY_ALL = 0.9;
/* A sweep has found the card's peak if two different amounts in flight come this near its best. */
static const double ON_THE_PLATEAU = 0.97;

static Amount peak_of(Answer *answer, const GArray *by_work_in_flight, const char *benchmark)
{
    Amount peak = sweep_peak(by_work_in_flight).y;
    guint on_plateau = 0;
    for (guint i = 0; i < by_work_in_flight->len; i++)
        on_plateau +=
            g_array_index(by_work_in_flight, Step, i).y.value >= ON_THE_PLATEAU * peak.value;
    if (on_plateau >= 2)
        return peak;
    answer_needs(answer, benchmark);
    return NO_AMOUNT;
}

/* The fewest warps from which more never fall short: the schedulers share some counts unevenly. */
static Amount warps_to_fill_pipe(Answer *answer, int chains, Amount peak)
{
    g_autoptr(GArray) sweep =
        sweep_along(answer, SERIES("hiding.alu", "rate"), "warps", "chains=%d", chains);
    Amount warps = NO_AMOUNT;
    for (guint i = sweep->len;
         i-- > 0 && g_array_index(sweep, Step, i).y.value >= NEARLY_ALL * peak.value;)
        warps = g_array_index(sweep, Step, i).x;
    return warps;
}

static void describe_arithmetic(Answer *answer)
{
    SeriesName rate = SERIES("hiding.alu", "rate");
    g_autoptr(GArray) by_chains = g_array_new(FALSE, FALSE, sizeof(Step));
    for (const Observation **figure = figures_where(answer, rate, "*"); *figure; figure++)
        sweep_add(by_chains, (Step){product(answer, cite_param(answer, *figure, "warps"),
                                            cite_param(answer, *figure, "chains")),
                                    cite(answer, *figure)});
    Amount peak = peak_of(answer, by_chains, "hiding.alu");
    Amount share = quotient(answer, required(answer, rate, "warps=6 chains=1"), peak);
    Amount with_one = warps_to_fill_pipe(answer, 1, peak),
           with_four = warps_to_fill_pipe(answer, 4, peak);
    if (add_sentence(answer,
                     "%s for arithmetic: with one chain of dependent FMAs each, 192 threads reach "
                     "%s of an SM's FMA rate.",
                     if_below(answer, share.value, NEARLY_ALL, "No", "Yes"),
                     show(answer, share, AS_SHARE)))
        add_method(answer, "Latency counts as hidden at 90%% of the best rate that was seen.");
    conclude(answer, "whether 192 threads hide FMA latency",
             if_below(answer, share.value, NEARLY_ALL, "no", "yes"));
    add_advice(answer,
               "For arithmetic, keep %s on each SM, or %s with four independent chains a thread.",
               show_count(answer, with_one, "warp"), show(answer, with_four, AS_COUNT));
    add_row(answer, required(answer, SERIES("hiding.alu", "cycles"), "warps=1 chains=1"), AS_CYCLES,
            "FMA latency");
    add_key_row(answer, with_one, AS_COUNT, "Warps that hide it, one chain each",
                "the count of warps that hide FMA latency");
    add_row(answer, with_four, AS_COUNT, "Warps that hide it, four chains each");
}

static Amount bytes_in_flight(Answer *answer, const Observation *figure)
{
    Amount threads = product(answer, cite_param(answer, figure, "warps"), constant(answer, 32));
    return product(
        answer, threads,
        product(answer, cite_param(answer, figure, "loads"), cite_param(answer, figure, "width")));
}

typedef struct {
    Amount of_192, of_most; /* shares of the peak */
    Amount most, needed;    /* warps */
} LoadShape;

static LoadShape study_loads(Answer *answer, Amount peak, int loads, int width)
{
    SeriesName bandwidth = SERIES("hiding.memory", "bandwidth");
    const char *where = phrase(answer, "loads=%d width=%d arithmetic=0", loads, width);
    g_autoptr(GArray) sweep = sweep_along(answer, bandwidth, "warps", "%s", where);
    Step best = sweep_peak(sweep);
    Amount needed =
        sweep_reaches(answer, sweep, product(answer, constant(answer, NEARLY_ALL), peak));
    derive(answer, TOPIC("report.saturation", "loads", phrase(answer, "%dx%dB", loads, width)),
           "warps", "warps", LOWER, needed.value);
    return (LoadShape){quotient(answer, required(answer, bandwidth, "warps=6 %s", where), peak),
                       quotient(answer, best.y, peak), best.x, rounded_up(answer, needed)};
}

/* Little's law holds at the latency that the loads really have, which is not the idle one. */
static void explain_little(Answer *answer, Amount in_flight, Amount rate)
{
    Amount sms = {device_property(answer, "sm_count"), "sm_count"}, idle = dram_latency_ns(answer);
    if (!add_row(answer, quotient(answer, product(answer, rate, idle), sms), AS_BYTES,
                 "The same by Little's law, when idle"))
        return;
    const Observation *lone = highest_figure(answer, SERIES("hiding.memory", "bandwidth"),
                                             "warps=2 loads=4 width=16 arithmetic=0");
    Amount loaded = quotient(answer, product(answer, in_flight, sms), rate);
    add_row(answer, idle, AS_NS, "Wait for one load, idle card");
    add_row(
        answer,
        quotient(answer, product(answer, bytes_in_flight(answer, lone), sms), cite(answer, lone)),
        AS_NS, "Wait for four 16 B loads, 2 warps an SM");
    add_row(answer, loaded, AS_NS, "Wait for a warp's loads at 90%% of peak");
    if (is_faster(quotient(answer, loaded, idle)))
        add_method(
            answer,
            "Little's law (bandwidth times latency) asks for too little at the idle latency: "
            "a warp waits for the slowest of its loads before it issues more, and loads "
            "queue as DRAM gets busy. The last waits in the table are bytes in flight over "
            "bandwidth.");
}

static void describe_memory(Answer *answer)
{
    g_autoptr(GArray) by_bytes = g_array_new(FALSE, FALSE, sizeof(Step));
    for (const Observation **figure =
             figures_where(answer, SERIES("hiding.memory", "bandwidth"), "arithmetic=0");
         *figure; figure++)
        sweep_add(by_bytes, (Step){bytes_in_flight(answer, *figure), cite(answer, *figure)});
    Amount peak = peak_of(answer, by_bytes, "hiding.memory");
    if (isnan(peak.value))
        return;
    LoadShape thin = study_loads(answer, peak, 1, 4), wide = study_loads(answer, peak, 4, 16);
    Amount rate = product(answer, constant(answer, NEARLY_ALL), peak);
    Amount in_flight = sweep_reaches(answer, by_bytes, rate);
    derive(answer, TOPIC("report.saturation", "loads", "any"), "in_flight", "B", LOWER,
           in_flight.value);

    add_sentence(
        answer,
        "%s for DRAM: with one 4 B load in flight each, 192 threads an SM reach %s of peak "
        "bandwidth%s.",
        if_below(answer, thin.of_192.value, NEARLY_ALL, "No", "Yes"),
        show(answer, thin.of_192, AS_SHARE),
        isnan(thin.needed.value) && thin.most.value > 6
            ? phrase(answer, ", and even %s only %s", show_count(answer, thin.most, "warp"),
                     show(answer, thin.of_most, AS_SHARE))
            : "");
    conclude(answer, "whether 192 threads hide DRAM latency",
             if_below(answer, thin.of_192.value, NEARLY_ALL, "no", "yes"));
    add_sentence(answer, "With four 16 B loads each, 192 threads reach %s.",
                 show(answer, wide.of_192, AS_SHARE));
    add_advice(answer,
               "For DRAM, count bytes, not threads: keep about %s in flight from each SM%s.",
               show(answer, in_flight, AS_BYTES),
               isnan(wide.needed.value)
                   ? ""
                   : phrase(answer, ", such as %s with four 16 B loads (float4) a thread",
                            show_count(answer, wide.needed, "warp")));
    add_method(answer,
               "For DRAM, each warp issues its coalesced loads, waits for all, and repeats.");
    add_row(answer, peak, AS_GBPS, "Peak DRAM bandwidth of this kernel");
    add_rough_row(answer, in_flight, AS_BYTES, sweep_bracket(by_bytes, in_flight.value),
                  "In flight from an SM for 90% of it", "what an SM must keep in flight");
    explain_little(answer, in_flight, rate);
}

void ask_warps(Answer *answer)
{
    describe_arithmetic(answer);
    describe_memory(answer);
}

static const char STEP[] = "warps=24 arithmetic=128";

static Amount step_cycles(Answer *answer, int blocks, const char *sync, const char *start)
{
    return required(answer, SERIES("hiding.blocks", "cycles"), "%s blocks=%d sync=%s start=%s",
                    STEP, blocks, sync, start);
}

static void describe_barriers(Answer *answer)
{
    Amount one = step_cycles(answer, 1, "barrier", "in-step"),
           three = step_cycles(answer, 3, "barrier", "in-step"),
           four = step_cycles(answer, 4, "barrier", "in-step");
    Amount gain = quotient(answer, one, lower(three, four));
    if (!add_sentence(
            answer,
            "With __syncthreads() between loading and computing, more blocks %s: 3 are %s "
            "one, 4 are %s one, and 3 against 4 is %s.",
            by_speed(answer, gain, "do help", "do not help", "hurt"),
            speed(answer, quotient(answer, one, three)), speed(answer, quotient(answer, one, four)),
            show(answer, quotient(answer, four, three), AS_SPEED)))
        return;
    conclude_speed(answer, "3 or 4 blocks against one, with barriers", gain);
    conclude_speed(answer, "3 blocks against 4, with barriers", quotient(answer, four, three));

    /* More blocks are the best only if they beat fewer by more than a tie. */
    g_autoptr(GArray) sweep = sweep_along(answer, SERIES("hiding.blocks", "cycles"), "blocks",
                                          "%s sync=barrier start=in-step", STEP);
    Step best = g_array_index(sweep, Step, 0);
    for (guint i = 0; i < sweep->len; i++) {
        Step step = g_array_index(sweep, Step, i);
        add_row(answer, step.y, AS_CYCLES, "Step with barriers, %s",
                show_count(answer, step.x, "block"));
        best = is_faster(quotient(answer, best.y, step.y)) ? step : best;
    }
    const char *blocks = phrase(answer, "%.0f", best.x.value);
    conclude(answer, "the best count of blocks with barriers", blocks);
    if (best.x.value == 1) {
        add_advice(answer, "With barriers, one large block an SM is enough.");
        return;
    }
    add_sentence(answer, "The best count tried is %s, %s one.", show(answer, best.x, AS_COUNT),
                 speed(answer, quotient(answer, one, best.y)));
    add_advice(answer,
               "If the loop needs __syncthreads(), split an SM's warps into about %s, so that one "
               "computes while another waits.",
               show_count(answer, best.x, "block"));
}

void ask_blocks(Answer *answer)
{
    Amount one = step_cycles(answer, 1, "none", "in-step"),
           three = step_cycles(answer, 3, "none", "in-step"),
           four = step_cycles(answer, 4, "none", "in-step");
    Amount ratio =
        isnan(three.value + four.value) ? NO_AMOUNT : quotient(answer, lower(three, four), one);
    if (add_sentence(answer,
                     "%s. Without barriers, 24 warps in one block are %s the same warps in 3 or 4.",
                     by_speed(answer, ratio, "No, out-of-step warps do better",
                              "No, out-of-step warps do as well", "Yes, you need the blocks"),
                     speed(answer, ratio))) {
        conclude(answer, "whether free-running warps need several blocks",
                 is_slower(ratio) ? "yes" : "no");
        add_advice(answer, is_slower(ratio) ? "Launch 3 or 4 blocks an SM even without barriers."
                                            : "Where warps can work alone, leave out block-wide "
                                              "barriers and choose any block size.");
    }
    add_key_row(answer, one, AS_CYCLES, "Step without barriers, 1 block", "the time of a step");
    add_row(answer, step_cycles(answer, 1, "none", "staggered"), AS_CYCLES,
            "The same, warps started out of step");
    add_row(answer, three, AS_CYCLES, "Step without barriers, 3 blocks");
    add_row(answer, four, AS_CYCLES, "Step without barriers, 4 blocks");
    describe_barriers(answer);
    add_row(answer,
            required(answer, SERIES("hiding.blocks", "resident"),
                     "%s blocks=4 sync=barrier start=in-step", STEP),
            AS_NUMBER, "Of 4 blocks, seen on an SM at once");
    if (answer->evidence->len > 0)
        add_method(answer,
                   "Each SM holds 24 warps, split evenly into blocks. In a step, each thread "
                   "loads 4 B from DRAM and does 128 FMAs on it. A barrier makes each warp "
                   "wait for its block's slowest load.");
}
